#include "views/widgets/data_colours.h"

#include "model/layout/palette.h"
#include "views/state/query_runner.h"
#include "views/widgets/theme.h"

namespace spanfire::views {

void followDataWithColours(AppState& state, QObject* owner) {
    using Shared = std::shared_ptr<const layout::Palette>;
    auto* runner = new QueryRunner(state, nullptr, QueryRunner::Dim::No);
    runner->setParent(owner);
    // The runs of one question never overlap, so each can hand its palette on to the next.
    runner->start(
        [last = std::make_shared<Shared>(std::make_shared<layout::Palette>())](
            const query::Dataset& data, std::stop_token) {
            if (layout::Palette palette(data, **last); palette != **last)
                *last = std::make_shared<const layout::Palette>(std::move(palette));
            return Result<Shared>(*last);
        },
        [](const Result<Shared>& palette, const DatasetPtr&) {
            if (palette)
                Themes::instance().colourNamesBy(*palette);
        });
}

} // namespace spanfire::views
