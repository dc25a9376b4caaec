#include "report.h"

#include "support/escape.h"
#include "support/output_file.h"

#include <dlrand.h>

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

static void write_text(FILE *to, const char *name, const char *text) {
  fprintf(to, "\"%s\": ", name);
  print_json_string(to, text);
  fprintf(to, ", ");
}

static void write_optional(FILE *to, const char *name, double value) {
  if (value > 0)
    fprintf(to, "\"%s\": %g", name, value);
  else
    fprintf(to, "\"%s\": null", name);
}

bool report_write_json(const report *all, const char *path) {
  output_file file;
  if (!output_open(&file, path)) return false;
  FILE *to = file.stream;
  fprintf(to, "{");
  write_text(to, "version", dlrand_version());
  write_text(to, "device", all->device);
  write_text(to, "compiler", COMPILER_NAME);
  write_text(to, "mkl", all->mkl.text);
  write_optional(to, "memory_bytes_per_thread", all->memory_bytes);
  fprintf(to, ", \"rows\": [");
  for (const result *row = all->rows; row < all->rows + all->count; row++) {
    fprintf(to, "%s\n  {", row == all->rows ? "" : ",");
    write_text(to, "section", row->section);
    write_text(to, "name", row->name.text);
    write_text(to, "against", row->against);
    fprintf(to, "\"seconds\": %g, \"elements\": %.0f, \"bytes\": %.0f, ", row->seconds,
            row->elements, row->bytes);
    fprintf(to, "\"ratio\": %.3f, \"quartiles\": [%.3f, %.3f]", row->ratio.median, row->ratio.lower,
            row->ratio.upper);
    fprintf(to, "}");
  }
  fprintf(to, "\n]}\n");
  return output_commit(&file);
}
