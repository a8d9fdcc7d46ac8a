// What the C++ peers share: reading the matrix, and the line that they print.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>
#include <vector>

[[noreturn]] inline void fail(const std::string& why) {
  std::fprintf(stderr, "%s\n", why.c_str());
  std::exit(1);
}

struct Input {
  int rows = 0, cols = 0;
  std::vector<double> entries;  // by rows

  double at(int i, int j) const { return entries[static_cast<size_t>(i) * cols + j]; }
};

// Reads a .npy file as truedigits writes it: 128 bytes of header, then float64 by rows.
inline Input read_npy(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  char header[129] = {};
  file.read(header, 128);
  Input a;
  const char* layout = "{'descr': '<f8', 'fortran_order': False, 'shape': (%d,%d";
  if (std::sscanf(header + 10, layout, &a.rows, &a.cols) != 2 || a.rows < 1 || a.cols < 1) {
    fail(path + ": not a matrix written by truedigits");
  }
  a.entries.resize(static_cast<size_t>(a.rows) * a.cols);
  if (!file.read(reinterpret_cast<char*>(a.entries.data()), a.entries.size() * sizeof(double))) {
    fail(path + ": the file is cut short");
  }
  return a;
}

// Times the work from its construction to stop().
class Stopwatch {
 public:
  void stop() {
    wall_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - wall_start_).count();
    cpu_ = static_cast<double>(std::clock() - cpu_start_) / CLOCKS_PER_SEC;
  }

  // Prints the wall seconds, the CPU seconds and the value that the driver checks.
  void print(const std::string& value) const { std::printf("%.9f %.9f %s\n", wall_, cpu_, value.c_str()); }

 private:
  std::chrono::steady_clock::time_point wall_start_ = std::chrono::steady_clock::now();
  std::clock_t cpu_start_ = std::clock();
  double wall_ = 0, cpu_ = 0;
};
