#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <functional>
#include <string_view>

namespace spanfire::formats {

bool startsAsJson(std::string_view head);

/// Visits each document with its text, whether they come one a line, pretty-printed or run
/// together. After a broken one, reading goes on at the next line that starts a document.
/// An array that the file ends in is closed after its last whole item, if `mayStayOpen` accepts it.
void forEachJsonDocument(Input& input, ReadContext& context,
                         const std::function<void(Json, std::string_view)>& visit,
                         bool (*mayStayOpen)(Json array) = nullptr);

} // namespace spanfire::formats
