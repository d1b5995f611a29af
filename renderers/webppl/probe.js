":" //; exec node --no-warnings - "$@" <"$0"

// The WebPPL probe: see renderers/probe.h. The shell hands it to Node on the line above.
//
// Each output is compiled as it is, and its `model` is run under a coroutine of ours, as an
// inference method runs it. Draws have no names, so they are matched to sites by their order.

const fs = require("fs");
const path = require("path");
const [command, , ...jobs] = process.argv.slice(2);
const requireBeside = require("module").createRequire(fs.realpathSync(command));
const webppl = requireBeside("./src/main");
const { ad, dists, util, T } = global;

const EXTRA_SITE = "(a draw that belongs to no site)";
const DRAW_ATTEMPTS = 50;

let env;
webppl.requireHeaderWrapper((shared) => {
  env = shared;
  return {};
});

// WebPPL's source map takes far longer to make than the code that it maps, and is not needed here.
const escodegen = requireBeside("escodegen");
const { generate } = escodegen;
escodegen.generate = (tree) => ({
  code: generate(tree, { format: { compact: true } }),
  map: JSON.stringify({ sources: [] }),
});

// The value of a program's last expression.
function evaluate(code, bundles) {
  let result;
  webppl.run(code, (store, value) => (result = value), { bundles });
  return result;
}

// WebPPL compiles its library into every program. Compiles it once instead, into global names, and
// gives the bundles to use from then on.
function loadLibrary() {
  const library = webppl.parsePackageCode([]);
  const names = library
    .flatMap((bundle) => bundle.ast.body)
    .flatMap((node) => node.declarations ?? [])
    .map((node) => `${node.id.name}: ${node.id.name}`);
  Object.assign(global, evaluate(`({${names}})`, library));
  return library.map((bundle) => ({ ...bundle, ast: { ...bundle.ast, body: [] } }));
}

// Runs a compiled function to its end, with `choose` giving each draw. Gives the log joint.
function logJoint(model, inputs, choose) {
  let total = 0;
  const add = (score) => (total = ad.scalar.add(total, score));
  env.coroutine = {
    sample(store, resume, address, law) {
      const value = choose(law);
      add(law.score(value));
      return resume(store, value);
    },
    factor(store, resume, address, score) {
      add(score);
      return resume(store);
    },
  };
  let step = model({}, () => undefined, "", ...inputs);
  while (step) {
    step = step();
  }
  return total;
}

class ExtraDraw extends Error {}

// Deals out the places of a point's entries, in order. No draw may span two visits to sites.
class Dealer {
  constructor(point) {
    this.visits = point.map(([name, ...entries]) => ({ name, entries, dealt: [] }));
    this.finished = 0;
  }

  // `fill` is given the point's entries for one draw, and gives those to record.
  deal(law, fill) {
    const count = law instanceof dists.Dirichlet ? ad.value(law.params.alpha).length : 1;
    const visit = this.visits[this.finished];
    if (!visit || visit.dealt.length + count > visit.entries.length) {
      throw new ExtraDraw(EXTRA_SITE);
    }
    const entries = fill(visit.entries.slice(visit.dealt.length, visit.dealt.length + count));
    visit.dealt.push(...entries);
    this.finished += visit.dealt.length === visit.entries.length;
    return entries;
  }

  // The sites whose every visit was dealt in full, each with the entries of them all.
  sites() {
    const dealt = new Map(this.visits.map(({ name }) => [name, []]));
    this.visits.forEach((visit) => dealt.get(visit.name).push(visit.dealt));
    this.visits.slice(this.finished).forEach(({ name }) => dealt.delete(name));
    return [...dealt].map(([name, visits]) => ({ name, dealt: visits.flat() }));
  }
}

function linesOf(sites, numberOf) {
  return sites.map((site) => [site.name, ...site.dealt.map(numberOf)].join(" "));
}

function valueOf(law, entries) {
  if (law instanceof dists.Dirichlet) {
    return T.reshape(T.fromScalars(entries), [entries.length, 1]);
  }
  return law instanceof dists.Bernoulli ? [false, true][entries[0]] : entries[0];
}

function replay(model, inputs, dealer, lifts) {
  return logJoint(model, inputs, (law) => {
    const lifted = (entry) => (lifts && law.isContinuous ? ad.lift(entry) : entry);
    return valueOf(law, dealer.deal(law, (entries) => entries.map(lifted)));
  });
}

function findSites(model, inputs, point) {
  const dealer = new Dealer(point);
  const extra = [];
  try {
    replay(model, inputs, dealer, false);
  } catch (error) {
    if (!(error instanceof ExtraDraw)) {
      throw error;
    }
    extra.push(EXTRA_SITE);
  }
  return [...dealer.sites().map((site) => site.name), ...extra];
}

function density(model, inputs, point) {
  const dealer = new Dealer(point);
  const total = replay(model, inputs, dealer, false);
  if (dealer.finished < dealer.visits.length) {
    throw new Error(`the model did not draw all of ${dealer.visits[dealer.finished].name}`);
  }
  return total;
}

function gradient(model, inputs, point) {
  const dealer = new Dealer(point);
  const total = replay(model, inputs, dealer, true);
  if (ad.isLifted(total)) {
    total.backprop();
  }
  const reals = dealer.sites().filter((site) => site.dealt.every(ad.isLifted));
  return linesOf(reals, ad.derivative);
}

// A vague prior may draw a value that is no parameter of a later law, so it has a few attempts.
function draw(model, inputs, point, attempt = 1) {
  const dealer = new Dealer(point);
  util.seedRNG(attempt);
  try {
    logJoint(model, inputs, (law) => {
      const value = law.sample();
      dealer.deal(law, () => (util.isTensor(value) ? T.toScalars(value) : [value]));
      return value;
    });
  } catch (error) {
    if (attempt === DRAW_ATTEMPTS) {
      throw error;
    }
    return draw(model, inputs, point, attempt + 1);
  }
  return linesOf(dealer.sites(), Number);
}

function examine(job, bundles) {
  const read = (name) => fs.readFileSync(path.join(job, name), "utf8");
  const write = (name, lines) =>
    fs.writeFileSync(path.join(job, name), lines.map((line) => `${line}\n`).join(""));
  try {
    const [inputs, ...points] = new Function(`return ${read("description")}`)();
    const model = evaluate(`${read("model.wppl")}\nmodel`, bundles);
    write("sites", findSites(model, inputs, points[0]));
    write("densities", points.map((point) => density(model, inputs, point)));
    write("gradient", gradient(model, inputs, points[0]));
    write("draw", draw(model, inputs, points[0]));
  } catch (error) {
    write("log", [error.message ?? error]);
  }
}

const bundles = loadLibrary();
for (const job of jobs) {
  examine(job, bundles);
}
