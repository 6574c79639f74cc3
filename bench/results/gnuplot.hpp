// Charts as SVG, drawn by gnuplot.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace heddle::bench {

struct curve {
  std::string name;
  int colour;  // Any number; the same one gives the same colour.
  bool dashed;
  std::map<double, double> points;
};

// Both axes are logarithmic.
struct line_chart {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::map<double, std::string> x_ticks;
  std::vector<curve> curves;
};

struct bar {
  std::string name;
  std::string caption;  // At its end.
  int colour;
  double length;
};

struct bar_chart {
  std::string title;
  std::string x_label;
  std::vector<bar> bars;  // From the top.
};

// These throw std::invalid_argument if gnuplot is not there.
void require_gnuplot();
std::string draw(const line_chart& chart);
std::string draw(const bar_chart& chart);

}  // namespace heddle::bench
