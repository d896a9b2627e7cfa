#pragma once

#include "model/data/batch.h"

#include <map>
#include <set>
#include <string>

namespace spanfire::exports {

/// Reshapes profiles for Pyroscope, which makes a series of every set of attributes, names a type
/// after its period, gives a profile one time, and limits its size. It remembers the labels that it
/// has let through, so that a stream of batches stays within the limit on series too.
class PyroscopeFitter {
public:
    /// Each profile then has one type, and fits in a request. Adds a sentence for what is left out.
    void fit(data::Batch& batch, std::set<std::string>& notes);

private:
    void chooseLabels(const data::Batch& batch, std::set<std::string>& notes);

    std::map<std::string, std::set<std::string>, std::less<>>
        valuesByLabel_; ///< Of those that are sent.
    std::set<std::string, std::less<>> droppedLabels_;
};

} // namespace spanfire::exports
