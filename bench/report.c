#include "report.h"

#include "support/json.h"
#include "support/output_file.h"

#include <dlrand.h>

#include <math.h>
#include <stdlib.h>

void report_section(report *all, const char *id, const char *title) {
  all->section = id;
  printf("\n%s\n%-44s %7s %8s  %-20s %s\n", title, "", "GB/s", "ns/value", "against",
         "ratio (quartiles)");
}

void report_row(report *all, result row) {
  if (all->count == sizeof all->rows / sizeof *all->rows) abort();
  row.section = all->section;
  all->rows[all->count++] = row;
  printf("  %-42s %7.2f %8.3f  %-20s %5.2f (%5.2f-%5.2f)\n", row.name.text,
         row.bytes / row.seconds / 1e9, row.seconds / row.elements * 1e9, row.against,
         row.ratio.median, row.ratio.lower, row.ratio.upper);
  (void)fflush(stdout);
}

static void write_row(json_writer *json, const result *row) {
  json_begin_object(json, NULL);
  json_put_text(json, "section", row->section);
  json_put_text(json, "name", row->name.text);
  json_put_text(json, "against", row->against);
  json_put_real(json, "seconds", row->seconds);
  json_put_integer(json, "elements", (int64_t)row->elements);
  json_put_integer(json, "bytes", (int64_t)row->bytes);
  json_put_real(json, "ratio", row->ratio.median);
  json_begin_array(json, "quartiles");
  json_put_real(json, NULL, row->ratio.lower);
  json_put_real(json, NULL, row->ratio.upper);
  json_end(json);
  json_end(json);
}

bool report_write_json(const report *all, const char *path) {
  output_file file;
  if (!output_open(&file, path)) return false;
  json_writer *json = &(json_writer){.stream = file.stream};
  json_begin_object(json, NULL);
  json_put_text(json, "version", dlrand_version());
  json_put_text(json, "device", all->device);
  json_put_text(json, "compiler", COMPILER_NAME);
  json_put_text(json, "mkl", all->mkl.text);
  json_put_real(json, "memory_bytes_per_thread",
                all->memory_bytes > 0 ? all->memory_bytes : (double)NAN);
  json_begin_array(json, "rows");
  for (size_t i = 0; i < all->count; i++) write_row(json, &all->rows[i]);
  json_end(json);
  json_end(json);
  return output_commit(&file);
}
