// Runs the cases in worker processes, so that the plugin is never loaded into this one.
#pragma once

#include "results.h"

// Records a result for every case. No worker is left when it returns.
void supervise(results *found);
