/** Rays and decals across a level and its characters. */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_WORLD_H
#define MESHLANE_WORLD_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __cplusplus
}
#endif
#endif
