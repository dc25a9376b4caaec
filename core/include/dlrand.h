// libdlrand: finds plugins, and turns typed calls into their requests. docs/guides/c.md is the
// guide.
//
// Every function is safe from many threads, and `config`, `options` and `error` may be NULL. A call
// that is refused writes nothing but `error`, and an output that it was told is disposable.
#ifndef DLRAND_H
#define DLRAND_H

#include <dlrand/abi.h>
#include <dlrand/params.h>
#include <dlrand/tensor.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// dlrand's own build sets this for a DLL, and for the static library, which exports nothing.
#if !defined(DLRAND_API) && defined(__GNUC__) && !defined(_WIN32)
#define DLRAND_API __attribute__((visibility("default")))
#elif !defined(DLRAND_API)
#define DLRAND_API
#endif

// The library's version, such as "0.2.0", in static storage.
DLRAND_API const char *dlrand_version(void);

// Statuses that only the library's checks give, and never a plugin.
enum { DLRAND_NONDETERMINISTIC = 64, DLRAND_KEY_REUSED = 65 };

// ---- Contexts ----

typedef struct dlrand_context dlrand_context;
typedef struct dlrand_rng dlrand_rng;

typedef struct dlrand_config {
  uint32_t size;
  uint32_t flags; // None yet.
  // Absolute folders to search first, joined by ':', or on Windows by ';' and in UTF-8. Copied.
  const char *plugin_path;
  // For the context and its plugins. It is copied; its services must last until dlrand_close.
  const dlrand_host *host;
  uint32_t max_threads; // For one call; 0 for DLRAND_NUM_THREADS, or else the host's share of CPUs.
  uint32_t reserved;
  // Gets the warnings of the determinism check, which are otherwise dropped. It runs on the calling
  // thread, after the call's work, with no lock held.
  void (*warn)(void *user, const char *message);
  void *warn_user;
} dlrand_config;

// Creates a context, for dlrand_close to free. It loads no plugin: each is loaded when a call first
// needs it. A relative folder on the search path is refused.
DLRAND_API dlrand_status dlrand_open(const dlrand_config *config, dlrand_context **context,
                                     dlrand_error *error);

// Frees the context, its default Rngs and the backends that it opened itself. No other call on it
// may be running, backends from dlrand_open_backend must have been closed, and Rngs freed. NULL is
// ignored.
DLRAND_API void dlrand_close(dlrand_context *context);

// ---- Plugins and backends ----

// Adds a plugin that is linked into the program, under the name in its table. From then on it hides
// any other of that name, though backends that are open stay as they are. Registering it again does
// nothing, and another with the same name is refused.
DLRAND_API dlrand_status dlrand_register_plugin(dlrand_context *context, dlrand_entry_fn entry,
                                                dlrand_error *error);

// The entries of a static build's libdlrand_cuda.a and libdlrand_opencl.a.
const dlrand_plugin *dlrand_cuda_entry(uint32_t host_revision);
const dlrand_plugin *dlrand_opencl_entry(uint32_t host_revision);

// Calls `found` for each plugin that is linked in, whose path is its name, and for each file on the
// search path, but for those hidden by an earlier one of the same name. It loads no file.
DLRAND_API void dlrand_find_plugins(const dlrand_context *context,
                                    void (*found)(void *user, const char *name, const char *path),
                                    void *user);

// Loads a plugin and gives its table, or fails with DLRAND_BAD_PLUGIN. `name` is a plugin's name,
// such as "cpu", or a path with a '/' in it. The table lasts as long as the process, since plugins
// are never unloaded.
DLRAND_API dlrand_status dlrand_load_plugin(const dlrand_context *context, const char *name,
                                            const dlrand_plugin **plugin, dlrand_error *error);

// The plugin's vtable for a generator such as "philox", or NULL.
DLRAND_API const dlrand_generator *dlrand_find_generator(const dlrand_plugin *plugin,
                                                         const char *name);

// An open device of a plugin. The library owns it, and may add fields at the end.
typedef struct dlrand_backend {
  const dlrand_plugin *plugin;
  dlrand_device *device;
  const dlrand_device_info *info;
} dlrand_backend;

// Opens a device for options.backend, until dlrand_close_backend. `name` is as for
// dlrand_load_plugin, optionally with a device index, as in "cuda:1". `native_context` is the
// caller's CUcontext or cl_context, or NULL.
DLRAND_API dlrand_status dlrand_open_backend(dlrand_context *context, const char *name,
                                             void *native_context, const dlrand_backend **backend,
                                             dlrand_error *error);

// Closes the device and frees the backend. No other call on it may be running. NULL is ignored.
DLRAND_API void dlrand_close_backend(const dlrand_backend *backend);

// ---- Keys ----

// Makes the key of a seed. `generator` is NULL for "philox". This, dlrand_split and the folds run
// on the CPU backend.
DLRAND_API dlrand_status dlrand_make_key(dlrand_context *context, const char *generator,
                                         uint64_t seed, dlrand_key *key, dlrand_error *error);

// Makes a "chacha20" key from 256 bits of the system's entropy, or fails: it has no other source.
// That generator takes no seed. docs/guides/secrets.md is the guide.
DLRAND_API dlrand_status dlrand_secure_key(dlrand_key *key, dlrand_error *error);

// Whether it is a "chacha20" key; false for NULL. No message shows the words of such a key. Its
// text and byte forms do, so keep those out of your logs.
DLRAND_API bool dlrand_is_secret_key(const dlrand_key *key);

// What is shown in place of those words, as in "chacha20:<secret>".
#define DLRAND_HIDDEN_WORDS "<secret>"

// Reads a GPU's name, such as "A100" or "NVIDIA GeForce RTX 4090", as its number of threads, which
// is what "torch_cuda" knows of a GPU. That number in decimal is read too. The message for an
// unknown or ambiguous name lists the known ones.
DLRAND_API dlrand_status dlrand_find_gpu(const char *name, uint64_t *gpu_threads,
                                         dlrand_error *error);

// As dlrand_make_key, with such a number for "torch_cuda", and 0 for any other generator.
DLRAND_API dlrand_status dlrand_make_key_for_gpu(dlrand_context *context, const char *generator,
                                                 uint64_t gpu_threads, uint64_t seed,
                                                 dlrand_key *key, dlrand_error *error);

// Writes `count` independent keys to `children`, which may overwrite `key`. Split a key or draw
// from it, but not both.
DLRAND_API dlrand_status dlrand_split(dlrand_context *context, const dlrand_key *key, size_t count,
                                      dlrand_key *children, dlrand_error *error);

// Derives the key for an integer, such as a step or a sample's id. `child` may be `key`.
DLRAND_API dlrand_status dlrand_fold_in(dlrand_context *context, const dlrand_key *key,
                                        uint64_t data, dlrand_key *child, dlrand_error *error);

// Derives the key for `length` bytes of text, which need no NUL. `child` may be `key`. Text that
// starts with "dlrand." is reserved.
DLRAND_API dlrand_status dlrand_fold_in_string(dlrand_context *context, const dlrand_key *key,
                                               const char *text, size_t length, dlrand_key *child,
                                               dlrand_error *error);

// Room for any key's text form with its NUL, and for any key's byte form.
enum { DLRAND_KEY_TEXT_SIZE = 128, DLRAND_KEY_BYTES_SIZE = 72 };

// Writes the key as text with a NUL, such as "philox:000000000000002a:0000000000000000". It is
// refused if that does not fit `capacity` bytes.
DLRAND_API dlrand_status dlrand_key_to_text(const dlrand_key *key, char *text, size_t capacity,
                                            dlrand_error *error);

// Reads such text, in either case and with any white space round it. The generator need not be one
// that a plugin offers.
DLRAND_API dlrand_status dlrand_key_from_text(const char *text, dlrand_key *key,
                                              dlrand_error *error);

// Writes the key in a form for storing, and its size to `length`. It is refused if that does not
// fit `capacity` bytes.
DLRAND_API dlrand_status dlrand_key_to_bytes(const dlrand_key *key, void *bytes, size_t capacity,
                                             size_t *length, dlrand_error *error);

// Reads that form, which must fill `length` exactly. A later version of it is DLRAND_UNSUPPORTED.
DLRAND_API dlrand_status dlrand_key_from_bytes(const void *bytes, size_t length, dlrand_key *key,
                                               dlrand_error *error);

// ---- Filling tensors ----

// For options.check_flags. By default a call reads its tensor parameters first, which on a device
// waits for the stream, and refuses bad values. docs/guides/checks.md lists what is refused.
enum {
  // The call repeats an earlier one on purpose. The key-reuse check skips it, it may be captured
  // with a key by value, and every process that holds a copy of its Rng may make it.
  DLRAND_REPLAY = 1,
  DLRAND_CHECK_ELEMENTS = 2, // `prepare_only`, which otherwise reads no tensor, checks them too.
  // Reads no tensor, and leaves values to the plugin: a bad element gives a marker, and a value
  // that does not fit the dtype saturates.
  DLRAND_NO_CHECK = 4,
  DLRAND_ALLOW_INEXACT = 8,   // The backend may give other bits than the specified ones.
  DLRAND_BROADCAST_KEYS = 16, // An extent of 1 in the key batch may repeat values along that axis.
  // Nobody reads the output if the call fails, as when it was allocated for this call. Tensor
  // parameters may then be checked as they are drawn from, and a refusal may have written to it.
  DLRAND_DISPOSABLE_OUTPUT = 32,
};

// Zero is the default for every field but `size`.
typedef struct dlrand_options {
  uint32_t size;
  uint32_t flags; // A request's flags, such as DLRAND_INCLUSIVE_HIGH.
  // By default the output's device picks the backend. There is never a fallback to another.
  const dlrand_backend *backend;
  // Keys of shape (batch, words) for the output's leading axes. The call's key then only names the
  // generator, and may be NULL for "philox".
  const DLTensor *key_batch;
  // Makes the output the box at `offset` of a run of `global_shape`. Each has `shard_rank` entries,
  // which must be one for each axis of the run. `offset` may be NULL only for the whole run.
  const int64_t *global_shape;
  const int64_t *offset;
  int32_t shard_rank;
  uint32_t reserved;
  // Instead of a box, an index map as in dlrand_request.
  uint64_t index_origin;
  const int64_t *index_strides;
  uint64_t run_length;
  // Without it, a call that needs scratch allocates some, and waits for the stream to free it.
  const DLTensor *scratch;
  void *stream;
  // If set, the call fills nothing: it prepares the backend, and writes the scratch size here.
  uint64_t *prepare_only;
  // For a generator that has one, as in dlrand_request. The call's key then only names the
  // generator.
  const DLTensor *state;
  // Draws from this Rng, and advances it. The call then has no key, key batch or state.
  dlrand_rng *rng;
  uint64_t check_flags;
} dlrand_options;

// Fills `out` with any op, given by its code and its parameters in order. `key` may be NULL if the
// options have a key batch or an Rng, or if the op draws nothing. On a device the work may still be
// pending on options.stream when this returns. The typed calls below are this with their parameters
// spelled out.
DLRAND_API dlrand_status dlrand_draw(dlrand_context *context, uint32_t op, const dlrand_key *key,
                                     const DLTensor *out, const dlrand_param *params,
                                     uint32_t param_count, const dlrand_options *options,
                                     dlrand_error *error);

// One sample of dlrand_sample_tokens_with_logprobs, in a dense int32 output.
typedef struct dlrand_scored_token {
  int32_t token;
  float logprob;
} dlrand_scored_token;

// Each of these fills `out`, whose dtype picks the type and whose device picks the backend.
// `options` may be NULL. docs/reference/ops.md has each op's formula and limits.
// clang-format off
// BEGIN GENERATED typed calls

// Random integers over the dtype's whole range.
DLRAND_API dlrand_status dlrand_bits(dlrand_context *context, const dlrand_key *key,
                                     const DLTensor *out, const dlrand_options *options,
                                     dlrand_error *error);

// Floats from `low` up to, but never at, `high`.
DLRAND_API dlrand_status dlrand_uniform(dlrand_context *context, const dlrand_key *key,
                                        const DLTensor *out, dlrand_param low, dlrand_param high,
                                        const dlrand_options *options, dlrand_error *error);

// Normal floats.
DLRAND_API dlrand_status dlrand_normal(dlrand_context *context, const dlrand_key *key,
                                       const DLTensor *out, dlrand_param mean, dlrand_param std,
                                       const dlrand_options *options, dlrand_error *error);

// Unbiased integers from `low` up to, but not including, `high`.
DLRAND_API dlrand_status dlrand_randint(dlrand_context *context, const dlrand_key *key,
                                        const DLTensor *out, dlrand_param low, dlrand_param high,
                                        const dlrand_options *options, dlrand_error *error);

// True, or 1 in a numeric dtype, with probability `p`. `p` must be from 0 to 1.
DLRAND_API dlrand_status dlrand_bernoulli(dlrand_context *context, const dlrand_key *key,
                                          const DLTensor *out, dlrand_param p,
                                          const dlrand_options *options, dlrand_error *error);

// Normal floats from `low` to `high`, which are in the output's units and may be infinite. If you
// leave a bound at its default of -2 or 2, `mean` must not lie beyond it. `low` must be at most the
// largest finite value of the output's dtype. `high` must be at least `low`, and some finite value
// of the dtype must lie between them. `mean` must be within 2^100 of 0 (2^960 for float64). `std`
// must be above 0 and at most 2^100 (2^960 for float64). dlrand_none() leaves a bound out, which
// then stands for -2 or 2.
DLRAND_API dlrand_status dlrand_truncated_normal(dlrand_context *context, const dlrand_key *key,
                                                 const DLTensor *out, dlrand_param low,
                                                 dlrand_param high, dlrand_param mean,
                                                 dlrand_param std, const dlrand_options *options,
                                                 dlrand_error *error);

// Exponential floats with the mean `scale`. `scale` must be at least 0, and finite in the output's
// dtype.
DLRAND_API dlrand_status dlrand_exponential(dlrand_context *context, const dlrand_key *key,
                                            const DLTensor *out, dlrand_param scale,
                                            const dlrand_options *options, dlrand_error *error);

// Gumbel floats, always finite. `loc` must be finite in the output's dtype. `scale` must be at
// least 0, and finite in the output's dtype.
DLRAND_API dlrand_status dlrand_gumbel(dlrand_context *context, const dlrand_key *key,
                                       const DLTensor *out, dlrand_param loc, dlrand_param scale,
                                       const dlrand_options *options, dlrand_error *error);

// Laplace floats. `loc` must be finite in the output's dtype. `scale` must be at least 0, and
// finite in the output's dtype.
DLRAND_API dlrand_status dlrand_laplace(dlrand_context *context, const dlrand_key *key,
                                        const DLTensor *out, dlrand_param loc, dlrand_param scale,
                                        const dlrand_options *options, dlrand_error *error);

// Logistic floats. `loc` must be finite in the output's dtype. `scale` must be at least 0, and
// finite in the output's dtype.
DLRAND_API dlrand_status dlrand_logistic(dlrand_context *context, const dlrand_key *key,
                                         const DLTensor *out, dlrand_param loc, dlrand_param scale,
                                         const dlrand_options *options, dlrand_error *error);

// Cauchy floats. `loc` must be finite in the output's dtype. `scale` must be at least 0, and finite
// in the output's dtype.
DLRAND_API dlrand_status dlrand_cauchy(dlrand_context *context, const dlrand_key *key,
                                       const DLTensor *out, dlrand_param loc, dlrand_param scale,
                                       const dlrand_options *options, dlrand_error *error);

// Floats whose logarithm is normal, with that `mean` and `std`. `mean` must be finite in the
// output's dtype. `std` must be at least 0, and finite in the output's dtype.
DLRAND_API dlrand_status dlrand_lognormal(dlrand_context *context, const dlrand_key *key,
                                          const DLTensor *out, dlrand_param mean, dlrand_param std,
                                          const dlrand_options *options, dlrand_error *error);

// Gamma floats with the shape parameter `alpha`. `alpha` must be from 2^-60 to 2^60, or 0 for the
// limit. `scale` must be at least 0, and finite in the output's dtype.
DLRAND_API dlrand_status dlrand_gamma(dlrand_context *context, const dlrand_key *key,
                                      const DLTensor *out, dlrand_param alpha, dlrand_param scale,
                                      const dlrand_options *options, dlrand_error *error);

// The logarithm of a gamma float, which does not underflow for a tiny `alpha`. `alpha` must be from
// 2^-60 to 2^60.
DLRAND_API dlrand_status dlrand_loggamma(dlrand_context *context, const dlrand_key *key,
                                         const DLTensor *out, dlrand_param alpha,
                                         const dlrand_options *options, dlrand_error *error);

// Beta floats, strictly between 0 and 1 if `a` and `b` are above 0. `a` must be from 2^-60 to 2^60,
// or 0 for the limit. `b` must be from 2^-60 to 2^60, or 0 for the limit.
DLRAND_API dlrand_status dlrand_beta(dlrand_context *context, const dlrand_key *key,
                                     const DLTensor *out, dlrand_param a, dlrand_param b,
                                     const dlrand_options *options, dlrand_error *error);

// Chi-square floats with `df` degrees of freedom. `df` must be from 2^-60 to 2^60, or 0 for the
// limit.
DLRAND_API dlrand_status dlrand_chisquare(dlrand_context *context, const dlrand_key *key,
                                          const DLTensor *out, dlrand_param df,
                                          const dlrand_options *options, dlrand_error *error);

// Student's t floats with `df` degrees of freedom. `df` must be from 2^-60 to 2^60.
DLRAND_API dlrand_status dlrand_student_t(dlrand_context *context, const dlrand_key *key,
                                          const DLTensor *out, dlrand_param df,
                                          const dlrand_options *options, dlrand_error *error);

// -1 or 1, evenly.
DLRAND_API dlrand_status dlrand_rademacher(dlrand_context *context, const dlrand_key *key,
                                           const DLTensor *out, const dlrand_options *options,
                                           dlrand_error *error);

// The number of trials up to the first success, from 1. `p` must be from 2^-46 to 1.
DLRAND_API dlrand_status dlrand_geometric(dlrand_context *context, const dlrand_key *key,
                                          const DLTensor *out, dlrand_param p,
                                          const dlrand_options *options, dlrand_error *error);

// Poisson counts. `rate` must be from 0 to 2^50, and within the output's dtype.
DLRAND_API dlrand_status dlrand_poisson(dlrand_context *context, const dlrand_key *key,
                                        const DLTensor *out, dlrand_param rate,
                                        const dlrand_options *options, dlrand_error *error);

// The number of successes in `n` trials. `n` must be from 0 to 2^50, and within the output's dtype.
// `p` must be from 0 to 1.
DLRAND_API dlrand_status dlrand_binomial(dlrand_context *context, const dlrand_key *key,
                                         const DLTensor *out, dlrand_param n, dlrand_param p,
                                         const dlrand_options *options, dlrand_error *error);

// Shares that add up to 1. The last axis of `alpha`, and of the output, has the components.
DLRAND_API dlrand_status dlrand_dirichlet(dlrand_context *context, const dlrand_key *key,
                                          const DLTensor *out, const DLTensor *alpha,
                                          const dlrand_options *options, dlrand_error *error);

// Normal vectors on the last axis, from the lower Cholesky factor of their covariance.
DLRAND_API dlrand_status dlrand_multivariate_normal(dlrand_context *context, const dlrand_key *key,
                                                    const DLTensor *out, const DLTensor *mean,
                                                    const DLTensor *cholesky,
                                                    const dlrand_options *options,
                                                    dlrand_error *error);

// How `n` trials fall into classes, whose weights `p` are on the last axis. `n` must be from 0 to
// 2^50, and within the output's dtype.
DLRAND_API dlrand_status dlrand_multinomial(dlrand_context *context, const dlrand_key *key,
                                            const DLTensor *out, dlrand_param n, const DLTensor *p,
                                            const dlrand_options *options, dlrand_error *error);

// A class for each row of `logits`, whose last axis has the classes. A row with a NaN or +inf, or
// with only -inf, is refused; with checks off it gives -1. `temperature` must be at least 0, and
// finite.
DLRAND_API dlrand_status dlrand_categorical(dlrand_context *context, const dlrand_key *key,
                                            const DLTensor *out, const DLTensor *logits,
                                            dlrand_param temperature, const dlrand_options *options,
                                            dlrand_error *error);

// Indices below `n`: evenly, or by the weights on the last axis of `p`. `p` is NULL for equal
// weights.
DLRAND_API dlrand_status dlrand_choice(dlrand_context *context, const dlrand_key *key,
                                       const DLTensor *out, dlrand_param n, const DLTensor *p,
                                       bool replace, const dlrand_options *options,
                                       dlrand_error *error);

// An order of the integers below `n`. With philox, any slice of it costs only its own length.
// Element i is the permutation's value at its logical index.
DLRAND_API dlrand_status dlrand_permutation(dlrand_context *context, const dlrand_key *key,
                                            const DLTensor *out, dlrand_param n,
                                            const dlrand_options *options, dlrand_error *error);

// A copy of `x` in `permutation`'s order along `axis`. Along `axis`, `x` is whole, and the output
// may be a window of it. They may not overlap.
DLRAND_API dlrand_status dlrand_shuffle(dlrand_context *context, const dlrand_key *key,
                                        const DLTensor *out, const DLTensor *x, int axis,
                                        const dlrand_options *options, dlrand_error *error);

// 0 with probability `p`, and otherwise x / (1 - p). No mask is stored: the same call on the
// gradient is its backward pass. `p` must be from 0 to 1. `x` may be the output.
DLRAND_API dlrand_status dlrand_dropout(dlrand_context *context, const dlrand_key *key,
                                        const DLTensor *out, const DLTensor *x, dlrand_param p,
                                        const dlrand_options *options, dlrand_error *error);

// Adds to `x` the values that `normal` gives, in one pass. `std` must be at least 0, and finite in
// the output's dtype. `x` may be the output.
DLRAND_API dlrand_status dlrand_add_noise(dlrand_context *context, const dlrand_key *key,
                                          const DLTensor *out, const DLTensor *x, dlrand_param std,
                                          const dlrand_options *options, dlrand_error *error);

// Rounds float32 up or down without bias, to bfloat16 or float16.
DLRAND_API dlrand_status dlrand_stochastic_round(dlrand_context *context, const dlrand_key *key,
                                                 const DLTensor *out, const DLTensor *x,
                                                 const dlrand_options *options,
                                                 dlrand_error *error);

// Weibull floats with the shape parameter `alpha`. `alpha` must be from 2^-60 to 2^60. `scale` must
// be at least 0, and finite in the output's dtype.
DLRAND_API dlrand_status dlrand_weibull(dlrand_context *context, const dlrand_key *key,
                                        const DLTensor *out, dlrand_param alpha, dlrand_param scale,
                                        const dlrand_options *options, dlrand_error *error);

// A language model's next token, for each row of `logits`. The temperature, top-k, top-p and min-p
// apply in that order. A row with a NaN or +inf, or with only -inf, is refused; with checks off it
// gives -1. `temperature` must be at least 0, and finite; 0 takes the first greatest logit. `top_k`
// must be at least 0: how many of the greatest logits to keep, or 0 for all. `top_p` must be from 0
// to 1: the fewest tokens with that share of the probability are kept. `min_p` must be from 0 to 1:
// tokens with less than that share of the greatest probability are dropped.
DLRAND_API dlrand_status dlrand_sample_tokens(dlrand_context *context, const dlrand_key *key,
                                              const DLTensor *out, const DLTensor *logits,
                                              dlrand_param temperature, dlrand_param top_k,
                                              dlrand_param top_p, dlrand_param min_p,
                                              const dlrand_options *options, dlrand_error *error);

// The token that `sample_tokens` draws, and its log-probability among the kept ones. In Python and
// Elixir, give `logprobs` to `sample_tokens`. `temperature` must be at least 0, and finite; 0 takes
// the first greatest logit. `top_k` must be at least 0: how many of the greatest logits to keep, or
// 0 for all. `top_p` must be from 0 to 1: the fewest tokens with that share of the probability are
// kept. `min_p` must be from 0 to 1: tokens with less than that share of the greatest probability
// are dropped. The output's last axis has 2 entries: the token, and the bits of the float32
// log-probability. So a dense int32 output is an array of `dlrand_scored_token`.
DLRAND_API dlrand_status dlrand_sample_tokens_with_logprobs(dlrand_context *context,
                                                            const dlrand_key *key,
                                                            const DLTensor *out,
                                                            const DLTensor *logits,
                                                            dlrand_param temperature,
                                                            dlrand_param top_k, dlrand_param top_p,
                                                            dlrand_param min_p,
                                                            const dlrand_options *options,
                                                            dlrand_error *error);

// The log-probability with which `sample_tokens` draws each token, which is -inf outside the kept
// set. It takes no key. A bad row is refused; with checks off it is all NaN. `temperature` must be
// at least 0, and finite; 0 takes the first greatest logit. `top_k` must be at least 0: how many of
// the greatest logits to keep, or 0 for all. `top_p` must be from 0 to 1: the fewest tokens with
// that share of the probability are kept. `min_p` must be from 0 to 1: tokens with less than that
// share of the greatest probability are dropped.
DLRAND_API dlrand_status dlrand_token_logprobs(dlrand_context *context, const DLTensor *out,
                                               const DLTensor *logits, dlrand_param temperature,
                                               dlrand_param top_k, dlrand_param top_p,
                                               dlrand_param min_p, const dlrand_options *options,
                                               dlrand_error *error);

// Pareto floats from `scale` up, with the tail index `alpha`. NumPy's `pareto` is this one less 1.
// `alpha` must be from 2^-60 to 2^60. `scale` must be at least 0, and finite in the output's dtype.
DLRAND_API dlrand_status dlrand_pareto(dlrand_context *context, const dlrand_key *key,
                                       const DLTensor *out, dlrand_param alpha, dlrand_param scale,
                                       const dlrand_options *options, dlrand_error *error);

// Rayleigh floats: the length of a pair of normals with the deviation `scale`. `scale` must be at
// least 0, and finite in the output's dtype.
DLRAND_API dlrand_status dlrand_rayleigh(dlrand_context *context, const dlrand_key *key,
                                         const DLTensor *out, dlrand_param scale,
                                         const dlrand_options *options, dlrand_error *error);

// Floats whose density rises in a straight line from `low` to `mode`, and falls in one to `high`.
// `low` must be finite in the output's dtype. `mode` must be at least low, and finite in the
// output's dtype. `high` must be at least low and mode, and finite in the output's dtype.
DLRAND_API dlrand_status dlrand_triangular(dlrand_context *context, const dlrand_key *key,
                                           const DLTensor *out, dlrand_param low, dlrand_param mode,
                                           dlrand_param high, const dlrand_options *options,
                                           dlrand_error *error);

// Wald, or inverse Gaussian, floats with that `mean` and the variance mean^3 / scale. `mean` must
// be above 0, and finite as a float32 (a float64 for float64). `scale` must be above 0, and finite
// as a float32 (a float64 for float64).
DLRAND_API dlrand_status dlrand_wald(dlrand_context *context, const dlrand_key *key,
                                     const DLTensor *out, dlrand_param mean, dlrand_param scale,
                                     const dlrand_options *options, dlrand_error *error);

// F floats: the ratio of two variances, with `df1` and `df2` degrees of freedom. `df1` must be from
// 2^-60 to 2^60. `df2` must be from 2^-60 to 2^60.
DLRAND_API dlrand_status dlrand_f(dlrand_context *context, const dlrand_key *key,
                                  const DLTensor *out, dlrand_param df1, dlrand_param df2,
                                  const dlrand_options *options, dlrand_error *error);

// The number of failures before the `n`-th success, where a trial succeeds with probability `p`.
// `n` need not be whole. `n` must be from 2^-60 to 2^60. `p` must be from 2^-46 to 1.
DLRAND_API dlrand_status dlrand_negative_binomial(dlrand_context *context, const dlrand_key *key,
                                                  const DLTensor *out, dlrand_param n,
                                                  dlrand_param p, const dlrand_options *options,
                                                  dlrand_error *error);

// Angles from -pi to pi that gather around `loc`, the more closely the greater `kappa` is. At 0
// they are uniform. `loc` must be within 2^20 of 0 (2^50 for float64). `kappa` must be at least 0,
// and finite as a float32 (a float64 for float64).
DLRAND_API dlrand_status dlrand_von_mises(dlrand_context *context, const dlrand_key *key,
                                          const DLTensor *out, dlrand_param loc, dlrand_param kappa,
                                          const dlrand_options *options, dlrand_error *error);

// Integer noise from the discrete Laplace distribution, with exact probabilities. `scale` must be
// from 2^-10 to 2^50.
DLRAND_API dlrand_status dlrand_discrete_laplace(dlrand_context *context, const dlrand_key *key,
                                                 const DLTensor *out, dlrand_param scale,
                                                 const dlrand_options *options,
                                                 dlrand_error *error);

// Integer noise from the discrete Gaussian distribution, with exact probabilities. `sigma` must be
// from 2^-10 to 2^50.
DLRAND_API dlrand_status dlrand_discrete_gaussian(dlrand_context *context, const dlrand_key *key,
                                                  const DLTensor *out, dlrand_param sigma,
                                                  const dlrand_options *options,
                                                  dlrand_error *error);

// x + alpha * y, rounded once and without bias to the dtype of `x`, which is bfloat16 or float16.
// `alpha` must be within 2^100 of 0. `x` may be the output.
DLRAND_API dlrand_status dlrand_stochastic_add(dlrand_context *context, const dlrand_key *key,
                                               const DLTensor *out, const DLTensor *x,
                                               const DLTensor *y, dlrand_param alpha,
                                               const dlrand_options *options, dlrand_error *error);

// Rounds x / scale up or down without bias, to 8 bits. In Python and Elixir, give the dtype and
// `scale` to `stochastic_round`. `scale` must be above 0 and at most 2^100.
DLRAND_API dlrand_status dlrand_stochastic_quantize(dlrand_context *context, const dlrand_key *key,
                                                    const DLTensor *out, const DLTensor *x,
                                                    dlrand_param scale,
                                                    const dlrand_options *options,
                                                    dlrand_error *error);

// END GENERATED
// clang-format on

// These write key batches: the output's last axis holds each key's words.

// Makes the key of each seed. `seed` is an integer, or an integer tensor that broadcasts to the
// output's other axes. `generator` is NULL for "philox".
DLRAND_API dlrand_status dlrand_make_key_batch(dlrand_context *context, const char *generator,
                                               const DLTensor *out, dlrand_param seed,
                                               const dlrand_options *options, dlrand_error *error);

// Fills the output with children of `key`, or of each key of options.key_batch.
DLRAND_API dlrand_status dlrand_split_batch(dlrand_context *context, const dlrand_key *key,
                                            const DLTensor *out, const dlrand_options *options,
                                            dlrand_error *error);

// Folds `data` into `key`, or into each key of options.key_batch. It is an integer, a string, or an
// integer tensor that broadcasts to the output's other axes.
DLRAND_API dlrand_status dlrand_fold_in_batch(dlrand_context *context, const dlrand_key *key,
                                              const DLTensor *out, dlrand_param data,
                                              const dlrand_options *options, dlrand_error *error);

// ---- Rng: seed once, then draw. docs/guides/rng.md is the guide. ----

// Creates an Rng, for dlrand_rng_free. `generator` is NULL for "philox". With a NULL `seed` it
// starts from the system's entropy, and again in a forked child. Of the copies that forks make of a
// seeded one, only the first to draw goes on: the others give DLRAND_KEY_REUSED, unless the call is
// a shard or a replay.
DLRAND_API dlrand_status dlrand_rng_create(dlrand_context *context, const char *generator,
                                           const uint64_t *seed, dlrand_rng **rng,
                                           dlrand_error *error);

// The same, with a number from dlrand_find_gpu for "torch_cuda", and 0 for any other generator.
DLRAND_API dlrand_status dlrand_rng_create_for_gpu(dlrand_context *context, const char *generator,
                                                   uint64_t gpu_threads, const uint64_t *seed,
                                                   dlrand_rng **rng, dlrand_error *error);

// Creates a "chacha20" Rng that starts from a secret key, and counts as seeded. That generator
// takes no seed, and has none to report. Two Rngs from one key give the same values.
DLRAND_API dlrand_status dlrand_rng_from_key(dlrand_context *context, const dlrand_key *key,
                                             dlrand_rng **rng, dlrand_error *error);

// Its GPU's number of threads, which never changes; 0 for NULL.
DLRAND_API uint64_t dlrand_rng_gpu_threads(const dlrand_rng *rng);

// How far a "torch_cuda" Rng has come since it was seeded, as PyTorch's Generator.get_offset says.
DLRAND_API dlrand_status dlrand_rng_get_offset(dlrand_rng *rng, uint64_t *offset,
                                               dlrand_error *error);

// Goes on from such an offset, which is a multiple of 4.
DLRAND_API dlrand_status dlrand_rng_set_offset(dlrand_rng *rng, uint64_t offset,
                                               dlrand_error *error);

// Wipes and frees it. No other call on it may be running. NULL and a context's default Rngs are
// ignored.
DLRAND_API void dlrand_rng_free(dlrand_rng *rng);

// The name of its generator, which never changes; NULL for NULL.
DLRAND_API const char *dlrand_rng_generator(const dlrand_rng *rng);

// Starts it afresh, as one stream for every device.
DLRAND_API dlrand_status dlrand_rng_seed(dlrand_rng *rng, uint64_t seed, dlrand_error *error);

// The seed that it started from, even if that came from entropy. A child has its parent's.
DLRAND_API dlrand_status dlrand_rng_initial_seed(dlrand_rng *rng, uint64_t *seed,
                                                 dlrand_error *error);

// Counts as a draw, and gives the key that the draw would have used. Here and in spawn, the
// generator must be one that derives keys: not "xla", "mt19937" or "torch_cuda".
DLRAND_API dlrand_status dlrand_rng_next_key(dlrand_rng *rng, dlrand_key *key, dlrand_error *error);

// Makes `count` independent Rngs, for the caller to free. The parent's draws do not change.
DLRAND_API dlrand_status dlrand_rng_spawn(dlrand_rng *rng, size_t count, dlrand_rng **children,
                                          dlrand_error *error);

// The length of its state; 0 for NULL. It is fixed, but grows with each device that has a stream of
// its own.
DLRAND_API size_t dlrand_rng_state_size(const dlrand_rng *rng);

// Writes dlrand_rng_state_size bytes, in a form for storing. It is refused if they do not fit
// `capacity`. They hold its key, even a secret one.
DLRAND_API dlrand_status dlrand_rng_get_state(dlrand_rng *rng, void *bytes, size_t capacity,
                                              dlrand_error *error);

// Goes on from a saved state, which must be whole, and of the Rng's generator and GPU. This counts
// as seeding.
DLRAND_API dlrand_status dlrand_rng_set_state(dlrand_rng *rng, const void *bytes, size_t length,
                                              dlrand_error *error);

// Creates an Rng of whichever generator the state is for, and sets it to that state.
DLRAND_API dlrand_status dlrand_rng_from_state(dlrand_context *context, const void *bytes,
                                               size_t length, dlrand_rng **rng,
                                               dlrand_error *error);

// Writes bytes that copy the Rng into other processes of this machine, under the rules of a fork.
// They are not for storing. With NULL `bytes` it gives only their length.
DLRAND_API dlrand_status dlrand_rng_share(dlrand_rng *rng, void *bytes, size_t capacity,
                                          size_t *length, dlrand_error *error);

// Creates such a copy. If the sender has ended, it is as if restored from a state.
DLRAND_API dlrand_status dlrand_rng_from_shared(dlrand_context *context, const void *bytes,
                                                size_t length, dlrand_rng **rng,
                                                dlrand_error *error);

// The context's philox Rng, or the one that now serves `device` if that is not NULL. It lasts as
// long as the context. The context's own passes a draw on to the output device's, if it has one,
// and its state includes those.
DLRAND_API dlrand_status dlrand_default_rng(dlrand_context *context, const DLDevice *device,
                                            dlrand_rng **rng, dlrand_error *error);

// With a `device`, gives it a default Rng of its own. With NULL, seeds the context's, and has that
// serve every device again.
DLRAND_API dlrand_status dlrand_manual_seed(dlrand_context *context, const DLDevice *device,
                                            uint64_t seed, dlrand_error *error);

// ---- Checks. All are off in a new context, and read as off for a NULL one. ----

// When on, a call whose values could differ between runs or machines gives DLRAND_NONDETERMINISTIC.
// With `warn_only` it proceeds, and the message goes to dlrand_config.warn.
DLRAND_API dlrand_status dlrand_use_deterministic_algorithms(dlrand_context *context, bool on,
                                                             bool warn_only, dlrand_error *error);

// Whether that check is on.
DLRAND_API bool dlrand_are_deterministic_algorithms_enabled(const dlrand_context *context);

// The latest `warn_only`, even if the check is off.
DLRAND_API bool dlrand_is_deterministic_algorithms_warn_only_enabled(const dlrand_context *context);

// The same setting as one number, as in PyTorch.
enum { DLRAND_DEBUG_DEFAULT = 0, DLRAND_DEBUG_WARN = 1, DLRAND_DEBUG_ERROR = 2 };

// Turns the check off, to warnings or to errors. Any other mode is refused.
DLRAND_API dlrand_status dlrand_set_deterministic_debug_mode(dlrand_context *context, int mode,
                                                             dlrand_error *error);

// The mode in force: DLRAND_DEBUG_DEFAULT whenever the check is off.
DLRAND_API int dlrand_get_deterministic_debug_mode(const dlrand_context *context);

// When on, the second use of a key gives DLRAND_KEY_REUSED. Turning it off forgets every use.
DLRAND_API dlrand_status dlrand_check_key_reuse(dlrand_context *context, bool on,
                                                dlrand_error *error);

// Whether that check is on.
DLRAND_API bool dlrand_is_key_reuse_check_enabled(const dlrand_context *context);

#ifdef __cplusplus
}
#endif
#endif
