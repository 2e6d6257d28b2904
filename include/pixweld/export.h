/* Marks what the shared library exports. Everything else in it is hidden. */
#ifndef PIXWELD_EXPORT_H
#define PIXWELD_EXPORT_H

#if defined(__GNUC__)
#define PIXWELD_API __attribute__((visibility("default")))
#else
#define PIXWELD_API
#endif

#endif
