// What misuse.cpp includes, in one header that can be precompiled.
#pragma once

#include <iostream>
#include <vector>

#include <korral/core.hpp>
#include <korral/graph.hpp>
#include <korral/particles.hpp>
#include <korral/points.hpp>
#include <korral/spatial.hpp>
