// A closed interval of sample values.
#pragma once

namespace pixweld {

struct Bounds {
    double low;
    double high;
};

}  // namespace pixweld
