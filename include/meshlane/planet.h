/** A planet made of chunks, which split and merge so that their detail follows a camera.
 *
 * Update it in each frame, and draw the visible chunks. `get_camera` is your function that writes three doubles.
 *
 *     const meshlane_planet_options options = {.struct_size = sizeof options, .radius = 1000, .height = 20};
 *     const meshlane_planet_host host = {.struct_size = sizeof host, .camera_position = get_camera};
 *     const meshlane_chunk *chunks[1024];
 *     size_t count;
 *     meshlane_planet *planet;
 *     meshlane_status status = meshlane_planet_create(context, &options, &host, &planet);
 *     if (!status) status = meshlane_planet_update(context, planet, NULL);
 *     if (!status) status = meshlane_planet_get_visible_chunks(context, planet, chunks, 1024, &count);
 *     meshlane_planet_destroy(planet); */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_PLANET_H
#define MESHLANE_PLANET_H

#include "base.h"
#include "geometry.h"
#include "kernels.h"

#ifdef MESHLANE_HAS_PLANET
#ifdef __cplusplus
extern "C" {
#endif

/* ---- Making and updating a planet ---- */

/** A sphere of chunks whose detail follows a camera. It uses the system allocator. One thread at a time uses it. */
typedef struct meshlane_planet meshlane_planet;

/** What an update did. Set `struct_size`; the call fills the rest. */
typedef struct meshlane_planet_report {
  uint32_t struct_size;
  /** 1 if the cap on building left work for the next update. */
  uint32_t pending;
  /** The chunks that are visible now. */
  size_t visible;
  /** The chunks that this update built. */
  size_t built;
  /** The chunks that this update released. */
  size_t released;
} meshlane_planet_report;

/** A square of texels, in rows along u. The height of a texel is `data[(row * resolution + column) * step + at]`. */
typedef struct meshlane_heightmap {
  uint32_t struct_size;
  /** MESHLANE_FORMAT_U8, MESHLANE_FORMAT_U16 or MESHLANE_FORMAT_F32. Integers are not normalized. */
  uint32_t format;
  /** It is copied. NULL is flat. */
  const void *data;
  /** The values, not the bytes, in `data`. */
  size_t value_count;
  /** Texels along a row. 1 by default. */
  uint32_t resolution;
  /** Values in a texel. 4 by default, as in RGBA. */
  uint32_t step;
  /** Which of them is the height. */
  size_t at;
} meshlane_heightmap;

/** A planet's size, terrain and levels of detail. Lengths are in metres. */
typedef struct meshlane_planet_options {
  uint32_t struct_size;
  /** Cells along a chunk: 16 by default, and at most 1024. Above 253 the index is 32-bit. */
  uint32_t resolution;
  /** The radius where a sample is zero. 500 by default. */
  float radius;
  /** The height of a sample of 1. By default 100 / 255, so that 8-bit maps reach 100. */
  float height;
  /** For each of at most 28 levels, the distance within which its chunks split. A zero ends the list.
   * NULL is 1300, 900, 700, 400 and 200. */
  const float *thresholds;
  /** The number of thresholds. */
  size_t threshold_count;
  /** The sides +x, -x, +y, -y, +z and -z. A point that sides share reads the first of them. NULL is flat, or noise. */
  const struct meshlane_heightmap *heightmaps[6];
  /** Not 0: sides without a map get built-in terrain of this many texels along, 2 to 4097, with samples up to 255. */
  uint32_t noise_resolution;
  /** Chooses the built-in terrain. 0 by default. */
  uint32_t noise_seed;
  /** Not 0: hide chunks on the half that faces away from the camera. */
  uint32_t culling;
  /** Normals follow the terrain, unless this is MESHLANE_PLANET_RADIAL_NORMALS. */
  uint32_t terrain_normals;
  /** Not 0: positions are measured from each chunk's centre, which keeps them exact on a large planet. */
  uint32_t relative_positions;
  /** The most chunks that one update builds, nearest first. 0 is no cap. */
  uint32_t max_builds_per_update;
  /** How many updates a chunk can stay hidden before it is released. 0 is no limit. */
  uint64_t release_after_updates;
  /** The most bytes of vertices that hidden chunks keep, in case they are shown again. Past it, those that have been
   * hidden longest are released. 16 MiB by default; SIZE_MAX keeps them all. */
  size_t max_hidden_bytes;
} meshlane_planet_options;

/** A chunk that has been built. The planet owns it and all that it points to, until `chunk_released` returns. */
typedef struct meshlane_chunk {
  uint32_t struct_size;
  /** 0 to 5 for +x, -x, +y, -y, +z and -z. */
  uint32_t side;
  /** 0 for a whole side. Each level has twice as many chunks along a side. */
  uint32_t level;
  /** Its place along u. */
  uint32_t column;
  /** Its place along v. */
  uint32_t row;
  /** 1 while it is to be drawn. */
  uint32_t visible;
  /** Its side, level, column and row as one number. A chunk that is released and built again has the same key. */
  uint64_t key;
  /** Its middle, from the planet's centre. */
  double center[3];
  /** Where its positions are measured from: zero, or `center` if the planet has relative positions. */
  double origin[3];
  /** Planar position, normal and uv. All of a planet's chunks point to one array of indices. */
  const struct meshlane_mesh *mesh;
  /** The same arrays, for a scene or an operation. */
  const struct meshlane_geometry *geometry;
  /** What `chunk_created` returned. */
  void *user_data;
} meshlane_chunk;

/** What a planet asks of the program that shows it. Positions are three doubles, all in one world space.
 *
 * Only `camera_position` is needed. Callbacks run on the calling thread, and must not throw or longjmp. They may use
 * the context. A call on the planet returns MESHLANE_ERROR_ARGUMENT, and destroying either waits for the update to end. */
typedef struct meshlane_planet_host {
  uint32_t struct_size;
  /** Passed to each callback. */
  void *user;
  /** Asked once an update. */
  void (*camera_position)(void *user, double *position);
  /** The planet's centre; by default the origin. Asked once an update. */
  void (*planet_position)(void *user, double *position);
  /** Where a chunk's `center` is now, for a planet that turns. It is also asked of chunks that are not built. */
  void (*chunk_position)(void *user, uint64_t key, const double *center, double *position);
  /** A chunk has been built, and is hidden so far. The result becomes its `user_data`. */
  void *(*chunk_created)(void *user, const struct meshlane_chunk *chunk);
  /** `chunk->visible` has changed. What a chunk replaces is hidden first. */
  void (*visibility_changed)(void *user, const struct meshlane_chunk *chunk);
  /** The planet is letting go of a chunk: a hidden one, by its age or the budget, or any when the planet is destroyed. */
  void (*chunk_released)(void *user, const struct meshlane_chunk *chunk);
} meshlane_planet_host;

/** Checks the options, then builds and shows the six sides, telling the host. It keeps a copy of `*host`. */
MESHLANE_API
meshlane_status meshlane_planet_create(struct meshlane_context *context,
                                       const struct meshlane_planet_options *options,
                                       const struct meshlane_planet_host *host,
                                       struct meshlane_planet **planet);

/** Calls `chunk_released` for every chunk that is left, and frees the planet. NULL is ignored.
 * From one of its callbacks, it takes effect when the update returns. */
MESHLANE_API void meshlane_planet_destroy(struct meshlane_planet *planet);

/** Splits, merges and culls chunks for where the camera is now. `report` may be NULL.
 *
 * An update that changes nothing allocates nothing. A position that is not finite, or a view of more than 2^18 chunks
 * or 2^26 vertices, is an error that leaves everything shown as it was. */
MESHLANE_API
meshlane_status meshlane_planet_update(struct meshlane_context *context,
                                       struct meshlane_planet *planet,
                                       struct meshlane_planet_report *report);

/** Lists the chunks to draw. `count` gets their number, also on MESHLANE_ERROR_CAPACITY. */
MESHLANE_API
meshlane_status meshlane_planet_get_visible_chunks(struct meshlane_context *context,
                                                   const struct meshlane_planet *planet,
                                                   const struct meshlane_chunk **chunks,
                                                   size_t capacity,
                                                   size_t *count);

/* ---- What a planet is made from ---- */
/** For `terrain_normals`: they point away from the centre, whatever the ground does. */
#define MESHLANE_PLANET_RADIAL_NORMALS 4294967295

#ifdef __cplusplus
}
#endif
#endif
#endif
