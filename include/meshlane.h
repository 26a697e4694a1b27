/* All of meshlane's C ABI. Each of the headers below can also be included alone. */
/* Generated from src/ffi by `make header`. Do not edit. */
#ifndef MESHLANE_H
#define MESHLANE_H

/* What every call shares: the context, statuses, and streams that describe your buffers. */
#include "meshlane/base.h"
/* The kernels: normals, tangents, welding, skinning, decals and whole jobs, on your own buffers in any layout. */
#include "meshlane/kernels.h"
/* Rays and queries: a tree over a mesh, watertight ray casts, closest points and overlaps. */
#include "meshlane/rays.h"
/* Worlds: rays and decals across a level and its animated characters, in one call. */
#include "meshlane/world.h"
/* Geometries, which own their attributes, index, groups and morph targets, with builders and operations for them. */
#include "meshlane/geometry.h"
/* Ordering triangles and vertices for the GPU, and simplifying meshes for levels of detail. */
#include "meshlane/optimize.h"
/* Curves, paths, flat shapes and fonts, and the builders that make tubes, extrusions and text of them. */
#include "meshlane/shapes.h"
/* A planet made of chunks, which split and merge so that their detail follows a camera. */
#include "meshlane/planet.h"
/* Model files: reading, cooking and writing them, and getting at their parts, materials, skeletons and clips. */
#include "meshlane/files.h"
/* Scenes, and the Vulkan renderer that draws them, on a device of its own or inside your engine's frame. */
#include "meshlane/render.h"
/* XML3D meshes that are made in code. Files are read as any other model is. */
#include "meshlane/xml3d.h"

#endif
