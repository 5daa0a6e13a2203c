"use strict";
// Evaluates the exported tables. A patient is a list of values, in which a category is its
// position and a gap is NaN. The Python for each step is named, and a test holds the two equal.

const TINY = 1e-15;
const sum = list => list.reduce((total, each) => total + each, 0);
const mean = list => sum(list) / list.length;
const dot = (shorter, other) => sum(shorter.map((each, at) => each * other[at]));
const within = (value, low, high) => Math.min(Math.max(value, low), high);
const countBelow = (list, value) => list.filter(each => each < value).length;
const expit = score => 1 / (1 + Math.exp(-score));
const logit = risk => Math.log(within(risk, TINY, 1 - TINY) / within(1 - risk, TINY, 1 - TINY));
const LINKS = {
  logit: {riskOf: expit, scoreOf: logit},
  cloglog: {
    riskOf: score => -Math.expm1(-Math.exp(score)),
    scoreOf: risk => Math.log(-Math.log1p(-within(risk, TINY, 1 - TINY))),
  },
};
const variance = list => mean(list.map(each => (each - mean(list)) ** 2));

// models/equation/terms.py
function pieces(feature, value) {
  const [low, high, shift, origin, span] = feature.axis;
  const held = within(value, low, high);
  const position = ((shift >= 0 ? Math.log(held + shift) : held) - origin) / span;
  return [1, position, ...feature.knots.map(knot => Math.max(position - knot, 0) ** 3)];
}

function effect(feature, value) {
  return feature.categories ? feature.effects[value] : dot(feature.pieces, pieces(feature, value));
}

function ownTerms(feature, value) {
  if (!feature.categories) return feature.shapes.map(shape => dot(shape, pieces(feature, value)));
  const chosen = feature.terms[value] - feature.first;
  return chosen < 0 ? [] : feature.shares.map((share, at) => (at === chosen) - share);
}

// models/equation/uncertainty.py
function standardError(model, values) {
  const offsets = model.centre.map(each => -each);
  let total = model.floor;
  model.features.forEach((feature, at) => {
    if (Number.isNaN(values[at])) return;
    if (feature.variances) total += feature.variances[values[at]];
    else ownTerms(feature, values[at]).forEach((term, n) => (offsets[feature.first + n] += term));
  });
  const own = dot(model.variances, offsets.map(each => each ** 2));
  const along = model.factors.map(factor => model.factorStep * dot(factor, offsets));
  const shared = dot(model.signs, along.map(each => each ** 2));
  return Math.sqrt(total + Math.max(own + shared, 0));
}

// data/imputation/kernels.py
function normalScore({levels, scores}, value) {
  if (levels.length < 2) return 0;
  const above = within(countBelow(levels, value), 1, levels.length - 1);
  const part = within((value - levels[above - 1]) / (levels[above] - levels[above - 1]), 0, 1);
  return scores[above - 1] * (1 - part) + scores[above] * part;
}

function solve(triangle, vector) {
  const found = [];
  triangle.forEach((row, at) => found.push((vector[at] - dot(found, row)) / row[at]));
  return found;
}

function cholesky(matrix) {
  const triangle = [];
  matrix.forEach((row, at) => {
    const before = solve(triangle, row);
    triangle.push([...before, Math.sqrt(row[at] - dot(before, before))]);
  });
  return triangle;
}

// For each feature, its value in each of the completed copies.
function draw(model, values) {
  const noise = model.sharedNoise;
  const precision = noise.map((_, row) => noise.map((_, column) => Number(row === column)));
  const evidence = noise.map(() => 0);
  model.features.forEach((feature, at) => {
    if (Number.isNaN(values[at])) return;
    feature.loadings.forEach((loading, row) => {
      const weight = loading / feature.ownVariance;
      evidence[row] += weight * normalScore(feature, values[at]);
      feature.loadings.forEach((other, column) => (precision[row][column] += weight * other));
    });
  });
  const triangle = cholesky(precision), centre = solve(triangle, evidence);
  return model.features.map((feature, at) => {
    if (!Number.isNaN(values[at])) return feature.noise.map(() => values[at]);
    const reach = solve(triangle, feature.loadings);
    return feature.noise.map((own, copy) => {
      const shared = dot(reach, centre.map((each, factor) => each + noise[factor][copy]));
      const latent = Math.sqrt(feature.ownVariance) * own + shared;
      return feature.levels[countBelow(feature.edges, latent)];
    });
  });
}

function score(model, values) {
  return model.intercept + sum(model.features.map((each, at) => effect(each, values[at])));
}

function drawnRisks(model, values) {
  const drawn = draw(model, values), {riskOf} = LINKS[model.link];
  return drawn[0].map((_, copy) => riskOf(score(model, drawn.map(each => each[copy]))));
}

// study/averaging.py
function averagedRisk(model, values) {
  const risks = drawnRisks(model, values), blank = drawnRisks(model, values.map(() => NaN));
  const openness = Math.min((variance(risks) + TINY) / (variance(blank) + TINY), 1);
  return expit(logit(mean(risks)) - openness * (logit(mean(blank)) - logit(model.prevalence)));
}

function assess(model, values) {
  const hasGaps = values.some(Number.isNaN), {riskOf, scoreOf} = LINKS[model.link];
  const own = hasGaps ? scoreOf(averagedRisk(model, values)) : score(model, values);
  const reach = model.z * standardError(model, values);
  const threshold = expit(hasGaps ? model.thresholdWithGaps : model.threshold);
  return {
    risk: riskOf(own),
    low: riskOf(own - reach),
    high: riskOf(own + reach),
    threshold,
    called: Number(riskOf(own) >= threshold),
  };
}
