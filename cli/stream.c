#include "stream.h"

#include "support/buffer.h"
#include "support/progress.h"

#include <dlrand/validate_tensor.h>

#include <unistd.h>

// Binary pieces are large enough for several threads; text is slow, so its pieces are small.
enum { BINARY_PIECE_BYTES = 4 << 20, TEXT_PIECE_BYTES = 64 << 10 };

// A piece spans the axes after `axis` whole, and up to `step` along `axis` itself.
typedef struct cursor {
  int axis;
  int64_t step;
  int64_t start[DLRAND_MAX_RANK];
} cursor;

typedef struct session {
  dlrand_context *context;
  const drawing *what;
  writer *out;
  buffer values, scratch;
} session;

static cursor first_piece(const axis_list *shape, int64_t most_samples) {
  cursor place = {.axis = shape->rank - 1, .step = most_samples};
  if (dlrand_has_zero(shape->at, shape->rank)) place.axis = -1;
  for (; place.axis >= 0 && shape->at[place.axis] <= place.step; place.axis--)
    place.step /= shape->at[place.axis];
  return place;
}

static bool next_piece(const axis_list *shape, cursor *place) {
  for (int axis = place->axis; axis >= 0; axis--) {
    const int64_t step = axis == place->axis ? place->step : 1;
    if (shape->at[axis] - place->start[axis] > step) {
      place->start[axis] += step;
      return true;
    }
    place->start[axis] = 0;
  }
  return false;
}

static dlrand_status draw_piece(session *job, const cursor *place, size_t *samples,
                                dlrand_error *error) {
  const drawing *what = job->what;
  const int rank = what->shape.rank;
  int64_t shape[DLRAND_MAX_RANK + 1], offset[DLRAND_MAX_RANK];
  for (int axis = 0; axis < rank; axis++) {
    const int64_t remaining = what->shape.at[axis] - place->start[axis];
    const int64_t step = axis < place->axis ? 1 : place->step;
    shape[axis] = axis <= place->axis && step < remaining ? step : remaining;
    offset[axis] = what->offset.at[axis] + place->start[axis];
  }
  shape[rank] = sample_elements(job->out);
  *samples = dlrand_product(shape, rank);
  const DLTensor out =
      buffer_tensor(&job->values, job->out->type, rank + what->op->event_rank, shape);
  uint64_t scratch_bytes = 0;
  dlrand_options options = {.size = sizeof options,
                            .flags = what->flags,
                            .check_flags = what->check_flags,
                            .backend = job->values.backend,
                            .global_shape = what->global_shape.at,
                            .offset = offset,
                            .shard_rank = rank,
                            .prepare_only = &scratch_bytes};
  DLRAND_TRY(dlrand_draw(job->context, what->op->op, &what->key, &out, what->params,
                         what->op->param_count, &options, error));
  if (scratch_bytes > job->scratch.bytes) {
    buffer_free(&job->scratch);
    DLRAND_TRY(buffer_allocate(options.backend, scratch_bytes, &job->scratch, error));
  }
  const int64_t scratch_shape = (int64_t)scratch_bytes;
  DLTensor scratch;
  if (scratch_bytes) scratch = buffer_tensor(&job->scratch, DLRAND_UINT8, 1, &scratch_shape);
  options.scratch = scratch_bytes ? &scratch : NULL;
  options.prepare_only = NULL;
  DLRAND_TRY(dlrand_draw(job->context, what->op->op, &what->key, &out, what->params,
                         what->op->param_count, &options, error));
  return buffer_download(&job->values, *samples * sample_bytes(job->out), error);
}

// Whether an index is allowed is known only at its piece. So the last is tried before any is
// written.
static dlrand_status check_last_sample(session *job, dlrand_error *error) {
  const axis_list *shape = &job->what->shape;
  if (dlrand_has_zero(shape->at, shape->rank)) return DLRAND_OK;
  cursor last = {.axis = shape->rank - 1, .step = 1};
  for (int axis = 0; axis < shape->rank; axis++) last.start[axis] = shape->at[axis] - 1;
  size_t samples = 0;
  return draw_piece(job, &last, &samples, error);
}

dlrand_status stream_drawing(dlrand_context *context, const dlrand_backend *backend,
                             const drawing *what, writer *out, dlrand_error *error) {
  const size_t piece_bytes = out->format == FORMAT_TEXT ? TEXT_PIECE_BYTES : BINARY_PIECE_BYTES;
  session job = {.context = context, .what = what, .out = out};
  DLRAND_TRY(buffer_allocate(backend, piece_bytes, &job.values, error));
  cursor place = first_piece(&what->shape, (int64_t)(piece_bytes / sample_bytes(out)));
  progress line = progress_start("drawing");
  line.enabled &= !isatty(fileno(out->stream));
  dlrand_status status = check_last_sample(&job, error);
  uint64_t done = 0;
  for (bool more = status == DLRAND_OK; more;
       more = !ferror(out->stream) && next_piece(&what->shape, &place)) {
    size_t samples = 0;
    status = draw_piece(&job, &place, &samples, error);
    if (status != DLRAND_OK) break;
    if (!done) write_header(out);
    write_samples(out, job.values.host, samples);
    done += samples;
    progress_update(&line, done, dlrand_product(what->shape.at, what->shape.rank));
  }
  progress_clear(&line);
  buffer_free(&job.values);
  buffer_free(&job.scratch);
  return status;
}
