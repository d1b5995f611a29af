#include "qvrbuild/dataset/verdict.h"

#include "qvrbuild/dataset/dataset.h"

const Inputs *data_judge(const QiecComputation *entry, Bytes text, DataVerdict *verdict) {
    Dataset dataset = dataset_open(verdict->fit.arena, entry);
    dataset_add_text(&dataset, (Source){.text = text});
    const Inputs *inputs =
        dataset_check(&dataset, (InputsRequest){0}, SEVERITY_WARNING, &verdict->fit);
    verdict->syntax = dataset.files.items[0]->diagnostics;
    dataset_close(&dataset);
    return inputs;
}

void data_report(Report *report, Source source, Source data, DataVerdict *verdict) {
    VECTOR_EACH (misfit, &verdict->fit.list) {
        misfit->message =
            text_format(verdict->fit.arena, "in `%s`: %s", data.path, misfit->message);
    }
    report_diagnostics(report, data, &verdict->syntax);
    report_diagnostics(report, source, &verdict->fit);
}
