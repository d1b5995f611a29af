// The reports that CI reads: GitHub's annotations, SARIF and JUnit, each written from the ledger.
#pragma once

#include "qvrbuild/cli/command.h"

typedef struct {
    const char *format;
    const char *path; // NULL for standard output
} ReportRequest;

typedef VECTOR(ReportRequest) ReportRequests;

// Reads each --report. Reports wrong usage, and then gives false and no request.
bool reports_choose(const Invocation *invocation, ReportRequests *requests);
// Once the command has run: writes those, and what --format asks for if that is such a report.
void reports_deliver(const Invocation *invocation, ReportRequests requests);
