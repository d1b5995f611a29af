#if 0
: 'The probe for JAGS and BUGS: see renderers/probe.h. The jags program prints only six digits,'
: 'so this drives its library instead. The shell runs these first lines, which compile the rest.'
set -eu
prefix=$(dirname "$(dirname "$(realpath "$1")")")
kept=$2
shift 2

absent() {
    printf '%s\n' "$1" >absent
    exit
}

export PKG_CONFIG_PATH="$prefix/lib/pkgconfig:$prefix/lib64/pkgconfig:${PKG_CONFIG_PATH-}"
flags=$(pkg-config --cflags --libs jags) ||
    absent "wanted the JAGS library, but pkg-config did not find it; install both"
command -v "${CXX:-c++}" >/dev/null ||
    absent "wanted a C++ compiler for the JAGS probe, found none; install one, or set CXX to it"
modules=$(pkg-config --variable=moduledir jags)
library=$(pkg-config --variable=libdir jags)
key=$({ echo "$flags $modules" && pkg-config --modversion jags && cat "$0"; } | sha256sum)
driver=$kept/jags-${key%% *}
if [ ! -e "$driver" ]; then
    "${CXX:-c++}" -std=c++17 -w -o "$driver.$$" -x c++ "$0" -x none -Wl,--no-as-needed $flags \
        "$modules/basemod.so" "$modules/bugs.so" "-Wl,-rpath,$modules:$library"
    mv "$driver.$$" "$driver"
fi
: 'JAGS recurs along the nodes of a scan.'
ulimit -s 1000000 2>/dev/null || ulimit -s "$(ulimit -H -s)"
exec "$driver" "$@"
#endif

// A model is compiled with its data alone, as a user would, and each point is then put into the
// unobserved nodes. Given as data instead, a point would be folded into constants, which JAGS
// merges when they are within 4e-15 of each other.
//
// A description has a line `NODE NAME FIRST_CODE` for each latent, then the data file, then each
// point as an R dump. A `#` comes between them. A node that only predicts has the name `-`.
#include <Console.h>
#include <graph/StochasticNode.h>
#include <model/BUGSModel.h>
#include <model/NodeArray.h>
#include <rng/RNG.h>
#include <rng/RNGFactory.h>
#include <util/nainf.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>

using std::string;
using std::vector;
using Table = std::map<string, jags::SArray>;

struct Latent {
    string node, name;
    int first_code;
};

struct Job {
    string folder;
    vector<Latent> latents, predictions;
    Table data;
    vector<Table> points;
};

// Where the entry that comes nth, row by row, lies column by column.
static size_t column_major_position(const vector<unsigned> &extents, size_t nth) {
    size_t position = 0;
    for (size_t i = extents.size(); i-- > 0; nth /= extents[i]) {
        position = position * extents[i] + nth % extents[i];
    }
    return position;
}

// Reads either format: a word is a name if `=` or `<-` follows it, and a function if `(` does.
static Table read_table(string text) {
    bool by_rows = text.find("list(") != string::npos;
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == ',' || c == ')' || c == '"'; }, ' ');
    for (size_t at = 0; (at = text.find('(', at)) != string::npos; at++) {
        size_t start = text.find_last_of(" \n(", at - 1) + 1;
        text.replace(start, at + 1 - start, at + 1 - start, ' ');
    }
    std::istringstream stream(text);
    vector<string> words;
    for (string word; stream >> word;) {
        words.push_back(word);
    }
    auto is_name = [&](size_t i) {
        return i + 1 < words.size() && (words[i + 1] == "=" || words[i + 1] == "<-");
    };
    Table table;
    for (size_t i = 0; i < words.size();) {
        string name = words[i];
        vector<double> entries, sizes, *list = &entries;
        for (i += 2; i < words.size() && !(is_name(i) && words[i][0] != '.'); i++) {
            if (is_name(i)) {
                list = words[i++] == ".Dim" ? &sizes : &entries;
            } else {
                list->push_back(words[i] == "NA" ? JAGS_NA : strtod(words[i].c_str(), nullptr));
            }
        }
        vector<unsigned> extents(sizes.begin(), sizes.end());
        extents.resize(std::max<size_t>(extents.size(), 1), entries.size());
        jags::SArray array(extents);
        for (size_t n = 0; n < entries.size(); n++) {
            array.setValue(entries[n], by_rows ? column_major_position(extents, n) : n);
        }
        table.emplace(name, array);
    }
    return table;
}

static Job read_job(const string &folder) {
    Job job{folder};
    std::ifstream file(folder + "/description");
    string part;
    getline(file, part, '#');
    std::istringstream lines(part);
    for (Latent latent; lines >> latent.node >> latent.name >> latent.first_code;) {
        (latent.name == "-" ? job.predictions : job.latents).push_back(latent);
    }
    getline(file, part, '#');
    job.data = read_table(part);
    while (getline(file, part, '#')) {
        job.points.push_back(read_table(part));
    }
    return job;
}

// A compiled model. Whatever fails throws JAGS's own message.
class Session {
    std::ostringstream progress, errors;

  public:
    jags::Console console{progress, errors};

    explicit Session(const Job &job) {
        FILE *file = fopen((job.folder + "/model.jags").c_str(), "r");
        file = file != nullptr ? file : fopen((job.folder + "/model.bugs").c_str(), "r");
        bool parsed = file != nullptr && console.checkModel(file);
        if (file != nullptr) {
            fclose(file);
        }
        Table data = job.data;
        need(parsed && console.compile(data, 1, true));
    }

    void need(bool succeeded) {
        if (!succeeded) {
            string message = errors.str();
            std::replace(message.begin(), message.end(), '\n', ' ');
            throw std::runtime_error(message);
        }
    }

    jags::BUGSModel &model() {
        return *const_cast<jags::BUGSModel *>(console.model());
    }
};

// JAGS's filters are plain functions.
static std::set<const jags::Node *> unnamed;
static bool claim(const jags::Node *node) {
    unnamed.erase(node);
    return true;
}

static std::set<const jags::Node *> predicted;
static bool claim_predicted(const jags::Node *node) {
    predicted.insert(node);
    return claim(node);
}

// They are no part of the density, and neither is anything that follows from them.
static void find_predicted(const Job &job, jags::BUGSModel &model) {
    predicted.clear();
    for (const Latent &prediction : job.predictions) {
        if (const jags::NodeArray *array = model.symtab().getVariable(prediction.node)) {
            jags::SArray values(array->range().dim(false));
            array->getValue(values, 0, claim_predicted);
        }
    }
    for (const jags::Node *node : model.nodes()) {
        for (const jags::Node *parent : node->parents()) {
            if (predicted.count(parent) > 0) {
                predicted.insert(node);
            }
        }
    }
}

// A node may lie in several arrays, so each is first sought under the name of a latent.
static void write_sites(const Job &job, jags::BUGSModel &model) {
    unnamed.clear();
    for (const jags::StochasticNode *node : model.stochasticNodes()) {
        if (!node->isFixed()) {
            unnamed.insert(node);
        }
    }
    find_predicted(job, model);
    std::ofstream sites(job.folder + "/sites");
    for (const Latent &latent : job.latents) {
        size_t before = unnamed.size();
        if (const jags::NodeArray *array = model.symtab().getVariable(latent.node)) {
            jags::SArray values(array->range().dim(false));
            array->getValue(values, 0, claim);
        }
        if (unnamed.size() < before) {
            sites << latent.name << '\n';
        }
    }
    std::set<string> others;
    for (const jags::Node *node : unnamed) {
        others.insert(model.symtab().getName(node));
    }
    for (const string &name : others) {
        sites << name << '\n';
    }
}

// Nodes are listed parents first. As for a sampler, a point is rejected once a term is.
static double log_joint(jags::BUGSModel &model) {
    double total = 0;
    for (jags::Node *node : model.nodes()) {
        if (predicted.count(node) > 0) {
            continue;
        }
        if (auto *stochastic = dynamic_cast<jags::StochasticNode *>(node)) {
            total += stochastic->logDensity(0, jags::PDF_FULL);
        } else if (!node->isFixed()) {
            node->deterministicSample(0);
        }
        if (total == JAGS_NEGINF) {
            break;
        }
    }
    return total;
}

static void write_densities(const Job &job, Session &session) {
    std::ofstream densities(job.folder + "/densities");
    densities.precision(17);
    for (const Table &point : job.points) {
        session.need(session.console.setParameters(point, 1));
        densities << log_joint(session.model()) << std::endl;
    }
}

static void write_draw(const Job &job, Session &session) {
    Table state;
    string generator;
    session.need(session.console.dumpState(state, generator, jags::DUMP_PARAMETERS, 1));
    std::ofstream draw(job.folder + "/draw");
    draw.precision(17);
    for (const Latent &latent : job.latents) {
        const jags::SArray &array = state.at(latent.node);
        draw << latent.name;
        for (size_t n = 0; n < array.length(); n++) {
            size_t position = column_major_position(array.dim(false), n);
            draw << ' ' << array.value()[position] - latent.first_code;
        }
        draw << '\n';
    }
}

// Only a monitored node without observed descendants is drawn at all.
static void turn_samplers(const Job &job, Session &session, const Table &start, unsigned seed) {
    jags::Console::setRNGSeed(seed);
    jags::Console &console = session.console;
    session.need(console.setParameters(start, 1) && console.initialize() && console.adaptOff());
    for (const Latent &latent : job.latents) {
        session.need(console.setMonitor(latent.node, jags::Range(), 1, "trace"));
    }
    session.need(console.update(1));
}

// Each sampler computes again all that follows from its node, which in a network is most of the
// model. One turn of them all would then take hours.
static bool is_too_large_to_turn(jags::BUGSModel &model) {
    const double MOST_WORK = 1e10;
    double latents = 0, operands = 0;
    for (const jags::StochasticNode *node : model.stochasticNodes()) {
        latents += !node->isFixed();
    }
    for (const jags::Node *node : model.nodes()) {
        for (const jags::Node *parent : node->parents()) {
            operands += node->isFixed() ? 0 : parent->length();
        }
    }
    return latents * operands > MOST_WORK;
}

// Draws each node given its parents. False once one overflows, as a heavy tail may make it.
static bool draw_from_priors(jags::BUGSModel &model, jags::RNG *generator) {
    for (jags::Node *node : model.nodes()) {
        if (node->isFixed()) {
            continue;
        }
        bool is_drawn = dynamic_cast<jags::StochasticNode *>(node) != nullptr;
        if (is_drawn && !node->checkParentValues(0)) {
            return false;
        }
        node->randomSample(generator, 0);
        if (is_drawn && !std::isfinite(node->value(0)[0])) {
            return false;
        }
    }
    return true;
}

// A node that every attempt stops short of keeps its value from the last point.
static void attempt_prior_draws(jags::BUGSModel &model) {
    const unsigned ATTEMPTS = 20;
    jags::RNG *generator = jags::Model::rngFactories().front().first->makeRNGs(1).at(0);
    generator->init(1);
    for (unsigned i = 0; i < ATTEMPTS && !draw_from_priors(model, generator); i++) {
    }
}

static void forget_point(jags::BUGSModel &model) {
    for (jags::Node *node : model.nodes()) {
        if (!node->isFixed()) {
            node->setValue(vector<double>(node->length(), JAGS_NA).data(), node->length(), 0);
        }
    }
}

// JAGS starts each node at the middle of its prior. Where the data rule that out, a user gives
// initial values, and so do the later attempts. A failure discards the compiled model.
static void attempt_draws(const Job &job, Session &session, unsigned seed) {
    const unsigned ATTEMPTS = 4;
    try {
        turn_samplers(job, session, seed == 1 ? Table() : job.points.at(0), seed);
        write_draw(job, session);
    } catch (const std::runtime_error &) {
        if (seed == ATTEMPTS) {
            throw;
        }
        Session next(job);
        attempt_draws(job, next, seed + 1);
    }
}

int main(int count, char **folders) {
    if (!jags::Console::loadModule("basemod") || !jags::Console::loadModule("bugs")) {
        std::cerr << "could not load the modules of JAGS\n";
        return 1;
    }
    for (int i = 1; i < count; i++) {
        try {
            Job job = read_job(folders[i]);
            Session session(job);
            write_sites(job, session.model());
            write_densities(job, session);
            if (is_too_large_to_turn(session.model())) {
                attempt_prior_draws(session.model());
                write_draw(job, session);
            } else {
                forget_point(session.model());
                attempt_draws(job, session, 1);
            }
        } catch (const std::exception &error) {
            std::ofstream(string(folders[i]) + "/log") << error.what() << '\n';
        }
    }
}
