#include "model/sql/tables.h"

#include "model/data/attributes.h"
#include "model/data/value_json.h"
#include "model/query/logs/logs.h"
#include "model/query/metrics/metrics.h"
#include "model/query/records.h"
#include "model/query/samples/sample_rows.h"
#include "model/query/spans/spans.h"

#include <algorithm>
#include <numeric>

namespace spanfire::sql {
namespace {

using query::Dataset;
using Type = ColumnType;

/// A key that repeats within a set becomes an array. A key of `inherited` counts only if `own`
/// lacks it.
std::string attributesJson(const Dataset& data, data::AttributesId own,
                           data::AttributesId inherited = {}) {
    const auto& dictionary = data.dictionary();
    std::map<std::string_view, std::vector<data::Value>> byKey;
    for (const auto set : {own, inherited}) {
        decltype(byKey) ofSet;
        for (const auto& attribute : dictionary[set])
            ofSet[dictionary[attribute.key]].push_back(attribute.value);
        byKey.merge(ofSet);
    }
    JsonWriter json;
    json.beginObject();
    for (const auto& [key, values] : byKey) {
        json.key(key);
        if (values.size() > 1)
            json.beginArray();
        for (const auto& value : values)
            data::writeJson(json, dictionary, value);
        if (values.size() > 1)
            json.endArray();
    }
    return json.endObject().text();
}

Cell unlessZero(std::int64_t number) {
    return number != 0 ? Cell(number) : nullptr;
}

Cell numberCell(const data::Value& value) {
    if (value.kind == data::ValueKind::Double)
        return value.asDouble();
    return value.kind == data::ValueKind::Int ? Cell(value.number) : nullptr;
}

/// A column, and how its cells are read from a record.
template <class Record>
struct Field {
    Column column;
    Cell (*read)(const Dataset&, const Record&);
};

/// The reader of a field, in which `data` is the dataset and `row` the record.
#define SPANFIRE_CELL(...)                                                                         \
    []([[maybe_unused]] const Dataset& data, const auto& row) -> Cell { return __VA_ARGS__; }

template <class Record>
constexpr Field<Record> kServiceField{
    {"service", Type::Text, Lookup::Name},
    SPANFIRE_CELL(data::serviceName(data.dictionary(), row.resource))};
template <class Record>
constexpr Field<Record> kAttributesField{{"attributes"},
                                         SPANFIRE_CELL(attributesJson(data, row.attributes))};
template <class Record>
constexpr Field<Record> kResourceField{
    {"resource"}, SPANFIRE_CELL(attributesJson(data, data.dictionary()[row.resource].attributes))};

struct IndexedSpan {
    const data::Span& span;
    query::SpanIndex index;
    data::ResourceId resource = span.resource;
    data::AttributesId attributes = span.attributes;
};

IndexedSpan spanAt(const Dataset& data, query::SpanIndex span) {
    return {data.spans()[span], span};
}

SpanId requestIdOf(const Dataset& data, query::SpanIndex span) {
    const auto request = data.spans().requestOf(span);
    return request == query::kNoSpan ? SpanId{} : data.spans()[request].id;
}

constexpr Field<IndexedSpan> kSpanFields[] = {
    {{"trace_id", Type::TraceId, Lookup::Id}, SPANFIRE_CELL(row.span.trace)},
    {{"span_id", Type::SpanId, Lookup::Id}, SPANFIRE_CELL(row.span.id)},
    {{"parent_span_id", Type::SpanId, Lookup::Id}, SPANFIRE_CELL(row.span.parent)},
    {{"request_span_id", Type::SpanId, Lookup::Id}, SPANFIRE_CELL(requestIdOf(data, row.index))},
    {{"name", Type::Text, Lookup::Name}, SPANFIRE_CELL(data.dictionary()[row.span.name])},
    kServiceField<IndexedSpan>,
    {{"kind"}, SPANFIRE_CELL(nameOf(row.span.kind))},
    {{"status"}, SPANFIRE_CELL(nameOf(row.span.status))},
    {{"status_message"}, SPANFIRE_CELL(data.dictionary()[row.span.statusMessage])},
    {{"start_ns", Type::Integer, Lookup::Range}, SPANFIRE_CELL(row.span.startNs)},
    {{"duration_ns", Type::Integer, Lookup::Range}, SPANFIRE_CELL(row.span.durationNs())},
    kAttributesField<IndexedSpan>,
    kResourceField<IndexedSpan>};

struct TypedSample : query::SampleRow {
    const query::SampleType* type;
};

constexpr Field<TypedSample> kSampleFields[] = {
    {{"type", Type::Text, Lookup::Partition}, SPANFIRE_CELL(std::string_view(row.type->name))},
    {{"unit"}, SPANFIRE_CELL(std::string_view(row.type->unit))},
    {{"value", Type::Integer}, SPANFIRE_CELL(row.cost.value)},
    {{"time_ns", Type::Integer, Lookup::Range}, SPANFIRE_CELL(unlessZero(row.timeNs))},
    {{"trace_id", Type::TraceId, Lookup::Id}, SPANFIRE_CELL(row.trace)},
    {{"span_id", Type::SpanId, Lookup::Id}, SPANFIRE_CELL(row.span)},
    {{"stack_id", Type::Integer, Lookup::Id}, SPANFIRE_CELL(raw(row.stack))},
    kServiceField<TypedSample>,
    {{"attributes"}, SPANFIRE_CELL(attributesJson(data, row.labels, row.profileAttributes))},
    kResourceField<TypedSample>};

struct PlacedFrame : query::FrameRow {
    query::StackKey stack;
    std::int64_t depth;
};

constexpr Field<PlacedFrame> kFrameFields[] = {
    {{"stack_id", Type::Integer, Lookup::Partition}, SPANFIRE_CELL(raw(row.stack))},
    {{"depth", Type::Integer, Lookup::RowNumber}, SPANFIRE_CELL(row.depth)},
    {{"function"}, SPANFIRE_CELL(data.frames().name(row.frame))},
    {{"file"}, SPANFIRE_CELL(data.dictionary()[row.file])},
    {{"line", Type::Integer}, SPANFIRE_CELL(unlessZero(row.line))}};

constexpr Field<data::LogRecord> kLogFields[] = {
    {{"time_ns", Type::Integer, Lookup::Range}, SPANFIRE_CELL(row.bestTimeNs())},
    {{"severity"}, SPANFIRE_CELL(query::severityName(data.dictionary(), row))},
    {{"severity_number", Type::Integer},
     SPANFIRE_CELL(unlessZero(query::severityOf(data.dictionary(), row)))},
    {{"body"}, SPANFIRE_CELL(query::logBody(data.dictionary(), row))},
    kServiceField<data::LogRecord>,
    {{"trace_id", Type::TraceId, Lookup::Id}, SPANFIRE_CELL(row.trace)},
    {{"span_id", Type::SpanId, Lookup::Id}, SPANFIRE_CELL(row.span)},
    kAttributesField<data::LogRecord>,
    kResourceField<data::LogRecord>};

bool hasRecordedValue(const data::MetricPoint& point) {
    return (point.flags & 1) == 0;
}

Cell countCell(const data::MetricPoint& point) {
    const bool isNumber =
        point.kind == data::MetricKind::Gauge || point.kind == data::MetricKind::Sum;
    return isNumber || !hasRecordedValue(point) ? nullptr
                                                : Cell(static_cast<std::int64_t>(point.count));
}

constexpr std::string_view kTemporalities[] = {"", "delta", "cumulative"};

constexpr Field<data::MetricPoint> kMetricPointFields[] = {
    {{"name", Type::Text, Lookup::Name}, SPANFIRE_CELL(data.dictionary()[row.name])},
    {{"kind"}, SPANFIRE_CELL(query::nameOf(row.kind))},
    {{"unit"}, SPANFIRE_CELL(data.dictionary()[row.unit])},
    {{"description"}, SPANFIRE_CELL(data.dictionary()[row.description])},
    {{"temporality"},
     SPANFIRE_CELL(kTemporalities[raw(row.temporality) % std::size(kTemporalities)])},
    {{"start_ns", Type::Integer}, SPANFIRE_CELL(unlessZero(row.startNs))},
    {{"time_ns", Type::Integer, Lookup::Range}, SPANFIRE_CELL(row.timeNs)},
    {{"value", Type::Number},
     SPANFIRE_CELL(hasRecordedValue(row) ? numberCell(row.value) : nullptr)},
    {{"count", Type::Integer}, SPANFIRE_CELL(countCell(row))},
    kServiceField<data::MetricPoint>,
    kAttributesField<data::MetricPoint>,
    kResourceField<data::MetricPoint>};

#undef SPANFIRE_CELL

std::vector<Column> columnsOf(const auto& fields) {
    std::vector<Column> columns;
    for (const auto& field : fields)
        columns.push_back(field.column);
    return columns;
}

std::shared_ptr<Partition> partitionOf(const Dataset& data, const auto& fields, std::size_t size,
                                       auto recordAt) {
    return std::make_shared<Partition>(size, [&data, &fields, recordAt = std::move(recordAt)](
                                                 std::size_t row, std::size_t column) {
        return fields[column].read(data, recordAt(row));
    });
}

/// Calls `make` on first use, and gives its result from then on.
template <class Make>
auto madeOnce(Make make) {
    using Made = std::invoke_result_t<Make>;
    return
        [make = std::move(make), made = std::make_shared<std::optional<Made>>()]() -> const Made& {
            if (!*made)
                made->emplace(make());
            return **made;
        };
}

/// A table of one partition: `select` gives positions, and `recordAt` the record at one.
Table recordTable(const Dataset& data, std::string_view name, const auto& fields,
                  std::size_t stored, auto select, auto recordAt) {
    const auto whole = madeOnce([&data, &fields, select = std::move(select), recordAt] {
        return select().map([&](auto positions) {
            const auto size = positions.size();
            return partitionOf(data, fields, size,
                               [&data, recordAt, positions = std::move(positions)](std::size_t row)
                                   -> decltype(auto) { return recordAt(data, positions[row]); });
        });
    });
    return {.name = name,
            .columns = columnsOf(fields),
            .rows = static_cast<double>(stored),
            .partitions = [](auto) { return std::vector<std::size_t>{0}; },
            .partition = [whole](std::size_t, std::int64_t) { return whole(); }};
}

/// The samples of each selected type, read when they are first needed.
class SamplesByType {
public:
    SamplesByType(const Dataset& data, query::Selection selection, std::stop_token stop)
        : data_(data), selection_(std::move(selection)), stop_(std::move(stop)) {}

    /// Positions in `selectedTypes`.
    Result<std::vector<std::size_t>> types(std::optional<std::int64_t> nameKey = {}) const {
        SPANFIRE_TRY(data_.types().find(selection_.type));
        const auto all = selectedTypes();
        std::vector<std::size_t> found;
        for (std::size_t at = 0; at < all.size(); ++at)
            if (!nameKey || nameKey == keyOf(all[at].type.name))
                found.push_back(at);
        return found;
    }

    Result<std::shared_ptr<Partition>> partition(std::size_t type) {
        return read(type).map([](const OfType* read) { return read->partition; });
    }

    Result<query::StackRows> stacks() {
        const auto selected = types();
        SPANFIRE_TRY(selected);
        std::vector<query::StackKey> keys;
        for (const auto type : *selected) {
            const auto samples = read(type);
            SPANFIRE_TRY(samples);
            for (std::size_t row = 0; row < (*samples)->rows.size(); ++row)
                keys.push_back((*samples)->rows[row].stack);
        }
        return query::StackRows::create(data_, selection_, std::move(keys), stop_);
    }

private:
    struct OfType {
        query::SampleRows rows;
        std::shared_ptr<Partition> partition;
    };

    std::span<const query::TypeEntry> selectedTypes() const {
        const auto* named = selection_.type.empty()
                                ? nullptr
                                : data_.types().find(selection_.type).value_or(nullptr);
        return named ? std::span(named, 1) : data_.types().all();
    }

    Result<const OfType*> read(std::size_t at) {
        if (const auto known = read_.find(at); known != read_.end())
            return &known->second;
        const auto* type = &selectedTypes()[at].type;
        auto selection = selection_;
        if (selection.type.empty())
            selection.type = selectedTypes()[at].selector();
        auto rows = query::SampleRows::select(data_, selection, stop_);
        SPANFIRE_TRY(rows);
        auto& made = read_.emplace(at, OfType{std::move(*rows)}).first->second;
        made.partition =
            partitionOf(data_, kSampleFields, made.rows.size(), [&made, type](std::size_t row) {
                return TypedSample{made.rows[row], type};
            });
        return &made;
    }

    const Dataset& data_;
    query::Selection selection_;
    std::stop_token stop_;
    std::map<std::size_t, OfType> read_;
};

Table sampleTable(const Dataset& data, const std::shared_ptr<SamplesByType>& samples) {
    const auto stored = static_cast<double>(query::sampleCount(data));
    return {.name = "sample",
            .columns = columnsOf(kSampleFields),
            .rows = 2 * stored,
            .rowsPerPartition = stored,
            .partitions = [samples](auto key) { return samples->types(key); },
            .partition = [samples](std::size_t type,
                                   std::int64_t) { return samples->partition(type); }};
}

Table frameTable(const Dataset& data, const std::shared_ptr<SamplesByType>& samples) {
    constexpr double kUsualDepth = 30;
    const auto stacks = madeOnce([samples] { return samples->stacks(); });
    const auto partitions =
        [stacks](std::optional<std::int64_t> key) -> Result<std::vector<std::size_t>> {
        SPANFIRE_TRY(stacks());
        const auto& keys = stacks()->keys();
        const auto range = key ? std::ranges::equal_range(keys, query::StackKey{*key})
                               : std::ranges::subrange(keys);
        std::vector<std::size_t> found(range.size());
        std::iota(found.begin(), found.end(), range.begin() - keys.begin());
        return found;
    };
    const auto partition = [&data, stacks](std::size_t at, std::int64_t lastRow) {
        auto frames = stacks()->framesOf(at, lastRow);
        const auto size = frames.size();
        return partitionOf(
            data, kFrameFields, size,
            [frames = std::move(frames), key = stacks()->keys()[at]](std::size_t row) {
                return PlacedFrame{frames[row], key, static_cast<std::int64_t>(row)};
            });
    };
    return {.name = "frame",
            .columns = columnsOf(kFrameFields),
            .rows = kUsualDepth * static_cast<double>(query::sampleCount(data)),
            .rowsPerPartition = kUsualDepth,
            .partitions = partitions,
            .partition = partition};
}

} // namespace

std::vector<Table> tablesOf(const Dataset& data, const query::Selection& selection,
                            const std::stop_token& stop) {
    const auto samples = std::make_shared<SamplesByType>(data, selection, stop);
    return {recordTable(
                data, "span", kSpanFields, data.spans().size(),
                [=, &data] { return query::selectSpans(data, selection, stop); }, spanAt),
            sampleTable(data, samples), frameTable(data, samples),
            recordTable(
                data, "log", kLogFields, query::logCount(data),
                [=, &data] { return query::selectLogs(data, selection, {}, stop); }, query::logAt),
            recordTable(
                data, "metric_point", kMetricPointFields, query::metricPointCount(data),
                [=, &data] { return query::selectMetricPoints(data, selection, stop); },
                query::metricPointAt)};
}

} // namespace spanfire::sql
