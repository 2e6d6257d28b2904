#include "gpu/partitioned_pipeline.hpp"

#include "ir/regions/band_tasks.hpp"
#include "runtime/pipeline_access.hpp"

namespace support {

using namespace pixweld;

PartitionedPipeline::PartitionedPipeline(const std::string& text, const Format& input, const Format& output,
                                         const PartitionOptions& options)
    : pipeline_(text),
      plan_(PipelineAccess::plan(pipeline_, input, output)),
      kernels(partition(plan_.chain, cuda::open_gpu(0).limits(), options)),
      executable_(cuda::open_gpu(0), plan_.chain, kernels) {}

void PartitionedPipeline::expect_cpu_bytes(Random& random, std::int64_t width, std::int64_t height,
                                           BufferLayout source, BufferLayout target, int first_row,
                                           int rows) const {
    TestImage input(width, height, plan_.input, source);
    random() % 3 == 0 ? input.fill_random_bits(random) : input.fill_random(random);
    const Size result = pipeline_.output_size({width, height});
    TestImage expected(result.width, rows == 0 ? result.height : rows, plan_.output, target);
    const DeviceTestImage from(input);
    const DeviceTestImage to(expected);
    const Task task = band_of(plan_.chain, {from.view(), to.view(), first_row}, 0, expected.size().height);
    executable_.run({&task, 1}, {});
    PipelineAccess::run(pipeline_, {input.view(), expected.view(), first_row}, {.device = Device::cpu()});
    EXPECT_TRUE(to.download().has_bytes_of(expected))
        << width << "x" << height << " from row " << first_row << ", offsets " << source.offset << " and "
        << target.offset << ", " << kernels.size() << " kernels";
}

}  // namespace support
