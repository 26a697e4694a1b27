// A thin C++17 layer over meshlane.h: handles that free themselves, streams made from containers, and each call of
// kernels.h, rays.h and world.h under its own name in the namespace meshlane.
// It throws nothing and needs no RTTI. Calls return the C statuses, and every C function takes these handles.
#ifndef MESHLANE_HPP
#define MESHLANE_HPP

#include "meshlane-cpp/kernels.hpp"
#include "meshlane-cpp/rays.hpp"

#endif
