
// Reads the fields and shows the result. Text only ever reaches the page as textContent.

const MOST_REASONS = 6, NOTABLE = 0.1;
const byId = id => document.getElementById(id);
const model = JSON.parse(byId("tables").textContent);
const form = document.querySelector("form"), answer = document.querySelector("[role=status]");
const quoted = name => `“${name}”`;

function listed(names) {
  const shown = names.slice(0, 4).map(quoted);
  if (names.length > 4) shown.push(`${names.length - 4} more`);
  return [shown.slice(0, -1).join(", "), ...shown.slice(-1)].filter(Boolean).join(" and ");
}

function riskText(risk) {
  if (risk < 0.001) return "under 0.1%";
  return risk > 0.999 ? "over 99.9%" : `${(100 * risk).toFixed(1)}%`;
}

function element(name, text, kind = "") {
  return Object.assign(document.createElement(name), {textContent: text, className: kind});
}

// A field's value. A `remark` goes beside it; one that `stops` also holds back the risk.
function read(feature, typed) {
  if (!typed.trim()) return {value: NaN};
  if (feature.categories) return {value: feature.categories.indexOf(typed)};
  const text = typed.normalize("NFKC").trim().replace(/[−–]/g, "-");
  const stop = remark => ({value: NaN, remark, stops: true});
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return stop(`Is this ${text.replace(",", "")} or ${text.replace(",", ".")}? Type one of them.`);
  }
  const value = Number(text.replace(",", "."));
  if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text) || !Number.isFinite(value)) {
    return stop("Type a plain number, or leave this empty.");
  }
  if (feature.missingCodes.includes(value)) {
    return {value: NaN, remark: `In this study ${value} means not known, and it counts so here.`};
  }
  const isOutside = ([low, high]) => value < low || value > high;
  if (feature.allowed && isOutside(feature.allowed)) {
    return stop("The study took such a value for an error. Correct it, or leave this empty.");
  }
  if (!isOutside(feature.range)) return {value};
  const remark = "Outside the training range. Check the value and its unit.";
  return {value, remark, isOutside: true};
}

function decision({risk, threshold, called}) {
  const zone = model.middleZone;
  if (zone && risk >= zone[0] && risk < zone[1]) {
    const ends = zone.map(riskText).join(" to ");
    return `Uncertain: test further. The risk is in the study's middle zone, ${ends}.`;
  }
  const side = called ? "At or above" : "Below", name = quoted(model.classes[called]);
  return `${side} the study's threshold of ${riskText(threshold)}: classed as ${name}.`;
}

function inPeople(risk) {
  const count = Math.round(100 * risk);
  const some = {0: "fewer than 1", 100: "more than 99"}[count] || `about ${count}`;
  return `Of 100 people with these values, ${some} would have ${model.disease}.`;
}

function showReasons(fields) {
  const known = fields.filter(field => !Number.isNaN(field.value));
  const pushes = known.map(field => ({...field, push: effect(field.feature, field.value)}));
  const notable = pushes.filter(each => Math.abs(each.push) >= NOTABLE);
  notable.sort((one, other) => Math.abs(other.push) - Math.abs(one.push));
  const items = notable.slice(0, MOST_REASONS).map(({feature, typed, push}) => {
    const verb = push > 0 ? "Raises" : "Lowers", bar = element("span", "", verb.toLowerCase());
    const item = element("li", `${verb} it: ${feature.name} = ${typed.trim()}`);
    bar.style.width = `${(100 * Math.abs(push)) / Math.max(Math.abs(notable[0].push), 1)}%`;
    item.append(bar);
    return item;
  });
  const nothing = element("li", "No value that was entered moves the risk much.");
  byId("reasons").querySelector("ul").replaceChildren(...(items.length ? items : [nothing]));
}

// The lines of the answer, of which the first also stays in view on a phone.
function describe(result, namesOf) {
  const outside = namesOf(field => field.isOutside), gaps = namesOf(f => Number.isNaN(f.value));
  const lines = [
    [`Risk: ${riskText(result.risk)}`, "risk"],
    [`95% interval: ${riskText(result.low)} to ${riskText(result.high)}`],
    [decision(result), "decision"],
  ];
  if (outside.length) {
    lines.push([`Outside the training range: ${listed(outside)}. The risk may be wrong.`, "warning"]);
  }
  if (gaps.length) {
    const meaning = "The risk is averaged over likely values, and could leave its interval once";
    lines.push([`Not known: ${listed(gaps)}. ${meaning} they are known.`, "warning"]);
  }
  return [...lines, [inPeople(result.risk)]];
}

function update() {
  const fields = model.features.map((feature, at) => {
    const control = byId(`field${at}`), found = read(feature, control.value);
    byId(`remark${at}`).textContent = found.remark || "";
    control.setAttribute("aria-invalid", Boolean(found.stops));
    return {feature, typed: control.value, ...found};
  });
  const namesOf = test => fields.filter(test).map(field => field.feature.name);
  const wrong = namesOf(field => field.stops), known = namesOf(f => !Number.isNaN(f.value));
  const result = known.length && !wrong.length && assess(model, fields.map(f => f.value));
  const waiting = wrong.length ? `No risk yet: check ${listed(wrong)}.` : "Enter what you know.";
  const lines = result ? describe(result, namesOf) : [[waiting]];
  answer.replaceChildren(...lines.map(line => element("p", ...line)));
  byId("people").hidden = byId("reasons").hidden = !result;
  const sofar = result && known.length < fields.length;
  const basis = sofar ? `, from ${known.length} of ${fields.length} values` : "";
  byId("glance").textContent = lines[0][0] + basis;
  byId("glance").hidden = !result && !wrong.length;
  if (!result) return;
  [...byId("people").children].forEach((person, at) => {
    person.className = at < Math.round(100 * result.risk) ? "ill" : "";
  });
  showReasons(fields);
}

form.addEventListener("input", update);
form.addEventListener("change", update);
form.addEventListener("submit", event => event.preventDefault());
byId("clear").addEventListener("click", () => {
  form.reset();
  update();
  byId("field0").focus();
});
update();
