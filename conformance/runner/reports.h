// The three forms of a run's report. docs/backends/certifying.md describes them.
#pragma once

#include "results.h"

#include <stdio.h>

typedef void report_writer(FILE *stream, const results *found);

// The text report is for a plugin that opened.
report_writer write_text_report, write_json_report, write_junit_report;
