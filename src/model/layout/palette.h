#pragma once

#include "model/query/dataset.h"

#include <map>
#include <string>
#include <string_view>

namespace spanfire::layout {

/// One of the colours for services and packages. Their hues go round the wheel and keep clear of
/// red, which means error. Every other one is deeper, so that close hues still differ.
struct Swatch {
    static constexpr int kCount = 18;

    int index = 0;

    int hue() const { return 24 + 16 * index; } ///< In degrees.
    bool isDeep() const { return index % 2 == 1; }
    bool operator==(const Swatch&) const = default;
};

/// A colour for each service and package of a dataset. It does not depend on the selection, so a
/// name has one colour in every view.
///
/// Names that are drawn side by side get colours that look different: a service and those that it
/// calls, or a package and those that its functions call. Beyond that, all colours are used before
/// one is used again.
class Palette {
public:
    /// Colours by the name alone.
    Palette() = default;
    /// Names keep their colours from `earlier` unless a neighbour has the same, so that new data
    /// does not recolour the views. Of large data, an even part is read.
    explicit Palette(const query::Dataset& data, const Palette& earlier = {});

    Swatch of(std::string_view name) const;
    bool operator==(const Palette&) const = default;

private:
    class Neighbours;

    void assign(const Neighbours& neighbours, const Palette& earlier);

    std::map<std::string, Swatch, std::less<>> swatches_;
};

} // namespace spanfire::layout
