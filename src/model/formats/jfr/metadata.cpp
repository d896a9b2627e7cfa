#include "model/formats/jfr/metadata.h"

#include "model/base/text.h"
#include "model/formats/io/refusal.h"

namespace spanfire::formats::jfr {
namespace {

Type::Form formOf(std::string_view name) {
    using enum Type::Form;
    constexpr std::pair<std::string_view, Type::Form> kPlain[] = {
        {"boolean", Byte}, {"byte", Byte},     {"char", Short},
        {"short", Short},  {"int", Int},       {"long", Long},
        {"float", Float},  {"double", Double}, {"java.lang.String", String}};
    for (const auto& [plain, form] : kPlain)
        if (name == plain)
            return form;
    return Struct;
}

/// The metadata is a tree of named elements, in which a class's fields directly follow it. So the
/// elements can be read as a list.
class MetadataReader {
public:
    explicit MetadataReader(Cursor cursor) : cursor_(cursor) {}

    Types read() {
        cursor_.integer(4);
        if (cursor_.integer() != 0)
            malformed("there is no metadata where the header says");
        for (int skipped = 0; skipped < 3; ++skipped) // Its time, duration and id.
            cursor_.integer();
        for (auto left = cursor_.count(); left > 0; --left)
            strings_.push_back(cursor_.string(cursor_.stringForm()));
        for (std::size_t pending = 1; pending > 0; --pending) {
            readElement();
            pending += cursor_.count();
        }
        for (const auto& [id, type] : types_)
            if (type.name.empty())
                malformed("type {} is used but never defined", id);
        return std::move(types_);
    }

private:
    std::string_view string() {
        const auto index = cursor_.integer(4);
        if (index >= strings_.size())
            malformed("the metadata uses string {}, but has {}", index, strings_.size());
        return strings_[index];
    }

    Type& type(std::string_view id) {
        const auto number = parseInt<std::uint64_t>(id);
        if (!number)
            malformed("expected a type's id, found {}", excerpt(id));
        return types_[*number];
    }

    void readElement() {
        constexpr std::size_t kMaxNameBytes = 256;
        constexpr std::size_t kMaxFields = 1024;
        const auto element = string();
        std::map<std::string_view, std::string_view> attributes;
        for (auto left = cursor_.count(); left > 0; --left) {
            const auto key = string().substr(0, kMaxNameBytes);
            attributes[key] = string().substr(0, kMaxNameBytes);
        }
        if (element == "class") {
            current_ = &type(attributes["id"]);
            current_->name = attributes["name"];
            current_->form = formOf(current_->name);
        } else if (element == "field" && current_) {
            if (current_->fields.size() == kMaxFields)
                malformed("a type has more than {} fields", kMaxFields);
            current_->fields.push_back({.name = std::string(attributes["name"]),
                                        .type = &type(attributes["class"]),
                                        .pooled = attributes["constantPool"] == "true",
                                        .array = attributes["dimension"] == "1"});
        }
    }

    Cursor cursor_;
    std::vector<std::string> strings_;
    Types types_;
    Type* current_ = nullptr;
};

} // namespace

Types readMetadata(Cursor cursor) {
    return MetadataReader(cursor).read();
}

} // namespace spanfire::formats::jfr
