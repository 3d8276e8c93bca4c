/* The C API of brilgpu, generated from crates/capi. Link with -lbrilgpu_c.
 *
 * - A function that can fail returns a BrilgpuError to free, or null if all went well.
 * - What comes back through a pointer to a pointer is yours to free, in any order: a handle keeps alive
 *   what it needs. It is null after a failure, and freeing null does nothing.
 * - Strings are UTF-8. A list of strings ends in null, and null is an empty list.
 * - Any thread may use a handle, but none once it is freed.
 * - Only "interp" checks a kernel. Elsewhere one that leaves its arrays can damage the process.
 */

#ifndef BRILGPU_H
#define BRILGPU_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// `integer` or `real` takes the parameter's type, if it fits. For a `ptr.shared` it counts elements.
#define BRILGPU_INTEGER 1

// `integer` holds the bits of a `uint64_t`.
#define BRILGPU_UNSIGNED 2

#define BRILGPU_REAL 3

// `pointer` is a `BrilgpuBuffer`, or null.
#define BRILGPU_BUFFER 4

// `pointer` is that many `bytes` of the host's. Unless the device is "cpu", all are copied to it and back.
#define BRILGPU_ARRAY 5

#define BRILGPU_CONST_ARRAY 6

// `pointer` is that many `bytes` that another library has allocated on the same "cuda" or "hip" device.
// The launch waits for all that the process has asked of that device, and then for the kernel.
#define BRILGPU_DEVICE_ARRAY 7

#define BRILGPU_BOOL 1

#define BRILGPU_I8 2

#define BRILGPU_I16 3

#define BRILGPU_I32 4

#define BRILGPU_I64 5

#define BRILGPU_F16 6

#define BRILGPU_BF16 7

#define BRILGPU_F32 8

#define BRILGPU_F64 9

// Bytes on a device.
typedef struct BrilgpuBuffer BrilgpuBuffer;

// Bytes that the caller owns, with a zero after them.
typedef struct BrilgpuBytes BrilgpuBytes;

typedef struct BrilgpuDevice BrilgpuDevice;

typedef struct BrilgpuError BrilgpuError;

typedef struct BrilgpuKernel BrilgpuKernel;

// Host code and kernels, linked and checked.
typedef struct BrilgpuModule BrilgpuModule;

// A module on a device. Its kernels share its data.
typedef struct BrilgpuProgram BrilgpuProgram;

// The sizes past `axes` are not read.
typedef struct BrilgpuGrid {
  uint32_t axes;
  uint64_t groups[3];
  uint64_t items[3];
  uint64_t offset[3];
  uint64_t shared_bytes;
} BrilgpuGrid;

// What its kind does not use must be zero.
typedef struct BrilgpuArg {
  uint32_t kind;
  // Unless it is 0, what the memory holds, which is then checked, or how wide a `real` is, which a
  // parameter of PTX may need to be told.
  uint32_t element;
  int64_t integer;
  double real;
  const void *pointer;
  size_t bytes;
} BrilgpuArg;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's, such as "0.1.0".
const char *brilgpu_version(void);

// What is wrong, for a person. It lasts as long as the error.
const char *brilgpu_error_message(const struct BrilgpuError *error);

// A JSON list of its diagnostics, each as `--message-format json` writes it.
const char *brilgpu_error_json(const struct BrilgpuError *error);

// What `brilgpu_device_run` had printed before it failed. It lasts as long as the error.
const struct BrilgpuBytes *brilgpu_error_output(const struct BrilgpuError *error);

void brilgpu_error_free(struct BrilgpuError *error);

const char *brilgpu_bytes_data(const struct BrilgpuBytes *bytes);

// Without the zero.
size_t brilgpu_bytes_size(const struct BrilgpuBytes *bytes);

void brilgpu_bytes_free(struct BrilgpuBytes *bytes);

// A JSON list of the devices, each as `brilgpu_device_info` gives it.
struct BrilgpuError *brilgpu_device_list(struct BrilgpuBytes **out);

// A JSON object of its `name`, `description` and limits.
struct BrilgpuError *brilgpu_device_info(const struct BrilgpuDevice *device,
                                         struct BrilgpuBytes **out);

// The name is as `--device` takes it. Null is `BRILGPU_DEVICE`, else the first GPU, else "cpu".
struct BrilgpuError *brilgpu_device_open(const char *name, struct BrilgpuDevice **out);

// Runs the module's `@main` with fresh data and a list of arguments, and gives what it printed.
struct BrilgpuError *brilgpu_device_run(const struct BrilgpuDevice *device,
                                        const struct BrilgpuModule *module,
                                        const char *const *args,
                                        struct BrilgpuBytes **out);

// Waits for every launch.
struct BrilgpuError *brilgpu_device_sync(const struct BrilgpuDevice *device);

void brilgpu_device_free(struct BrilgpuDevice *device);

// Its bytes are unwritten.
struct BrilgpuError *brilgpu_buffer_new(const struct BrilgpuDevice *device,
                                        size_t bytes,
                                        struct BrilgpuBuffer **out);

size_t brilgpu_buffer_size(const struct BrilgpuBuffer *buffer);

// Where kernels see it. On "cpu", so does the host.
uint64_t brilgpu_buffer_address(const struct BrilgpuBuffer *buffer);

// A part of a buffer, which shares its memory.
struct BrilgpuError *brilgpu_buffer_view(const struct BrilgpuBuffer *buffer,
                                         size_t offset,
                                         size_t bytes,
                                         struct BrilgpuBuffer **out);

// Copies to the start of the buffer, after earlier launches.
struct BrilgpuError *brilgpu_buffer_write(const struct BrilgpuBuffer *buffer,
                                          const void *from,
                                          size_t bytes);

// Copies from the start of the buffer, after earlier launches.
struct BrilgpuError *brilgpu_buffer_read(const struct BrilgpuBuffer *buffer,
                                         void *to,
                                         size_t bytes);

void brilgpu_buffer_free(struct BrilgpuBuffer *buffer);

struct BrilgpuError *brilgpu_program_load(const struct BrilgpuDevice *device,
                                          const struct BrilgpuModule *module,
                                          struct BrilgpuProgram **out);

struct BrilgpuError *brilgpu_program_kernel(const struct BrilgpuProgram *program,
                                            const char *name,
                                            struct BrilgpuKernel **out);

// The module's global or constant data of that name.
struct BrilgpuError *brilgpu_program_data(const struct BrilgpuProgram *program,
                                          const char *name,
                                          struct BrilgpuBuffer **out);

void brilgpu_program_free(struct BrilgpuProgram *program);

// Starts the kernel. Unless `seconds` is null, it also waits, and gives the time that the kernel took.
struct BrilgpuError *brilgpu_kernel_launch(const struct BrilgpuKernel *kernel,
                                           const struct BrilgpuGrid *grid,
                                           const struct BrilgpuArg *args,
                                           size_t count,
                                           double *seconds);

void brilgpu_kernel_free(struct BrilgpuKernel *kernel);

// Links a list of files, each in the format that its extension tells. The options are
// Clang's, and `--spec-const=ID=VALUE`.
struct BrilgpuError *brilgpu_module_load(const char *const *paths,
                                         const char *const *options,
                                         struct BrilgpuModule **out);

// Reads a source in memory. The format is "json", "text", "sexp", "opencl", "cuda", "hip", "llvm",
// "ptx" or "spirv".
struct BrilgpuError *brilgpu_module_parse(const char *format,
                                          const void *source,
                                          size_t bytes,
                                          const char *const *options,
                                          struct BrilgpuModule **out);

// A module loads even if some of its kernels could not be imported. This fails for those.
struct BrilgpuError *brilgpu_module_check(const struct BrilgpuModule *module);

// The module as Bril JSON.
struct BrilgpuError *brilgpu_module_json(const struct BrilgpuModule *module,
                                         struct BrilgpuBytes **out);

// Its kernels' run-time information, as JSON.
struct BrilgpuError *brilgpu_module_info(const struct BrilgpuModule *module,
                                         struct BrilgpuBytes **out);

// Compiles as `brilgpu build --target TARGET OPTIONS...` does. `info` may be null.
struct BrilgpuError *brilgpu_module_build(const struct BrilgpuModule *module,
                                          const char *target,
                                          const char *const *options,
                                          struct BrilgpuBytes **code,
                                          struct BrilgpuBytes **info);

void brilgpu_module_free(struct BrilgpuModule *module);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BRILGPU_H */
