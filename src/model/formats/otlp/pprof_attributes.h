#pragma once

#include "model/data/dictionary_builder.h"
#include "model/data/profile.h"

#include <vector>

/// OTLP keeps in attributes what pprof has fields for, and splits a pprof file into one profile a
/// sample type. These undo both.
namespace spanfire::formats::otlp {

/// Each moves the attributes that have a field of their own out of the list.
void absorbPprofAttributes(const data::Dictionary& dictionary,
                           std::vector<data::Attribute>& attributes, data::Mapping& mapping);
void absorbPprofAttributes(const data::Dictionary& dictionary,
                           std::vector<data::Attribute>& attributes, data::Location& location);
void absorbPprofAttributes(const data::Dictionary& dictionary,
                           std::vector<data::Attribute>& attributes, data::ProfileHeader& header);

/// Takes the profiles of one scope. If its attributes say that they were one pprof file, they
/// become that one profile again, and this returns true.
bool rejoinPprofScope(data::DictionaryBuilder& builder, std::vector<data::Profile>& profiles);

} // namespace spanfire::formats::otlp
