#ifndef DLRAND_CUDA_GRID_H
#define DLRAND_CUDA_GRID_H

enum { BLOCK_THREADS = 256 }; // In every launch.

#endif
