#pragma once

enum { BLOCK_THREADS = 256 }; // In every launch.
