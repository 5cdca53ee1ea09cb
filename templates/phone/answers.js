// Working a card. Each of CARDS has `workRule` and `checkPairs`, which are written from its verified rule.

function findBand(card, weight) {
  const spans = card.spans.filter(([first]) => weight >= first);
  return spans.length && weight <= card.spans[card.spans.length - 1][1] ? spans.length : 0;
}

const isInRange = (card, x) => card.measures.every((measure, index) => isInside(x[index], measure));
const isCovered = (card, x) => isInRange(card, x) && card.checkPairs(x).every(Boolean);

// `x` has the measures, and `boxes` the ticked box of each row, or -1. `actual` is null if it is blank.
function workCard(card, x, boxes, actual) {
  const effects = boxes.map((box, index) => card.rows[index].effects[box]);
  const estimate = isCovered(card, x) && !boxes.includes(-1) ? card.workRule(x, effects) : NaN;
  // A weight from a scale outranks the estimate, which never stands in for one that was mistyped.
  const isWeighed = card.dosesByScale && actual !== null;
  const weight = isWeighed ? actual : estimate;
  if (!isFinite(weight)) return null;
  return { x, boxes, actual, estimate, isWeighed, weight, band: findBand(card, weight) };
}

// Rounds as a person would say it, but never into another band: 149.7 is not shown as 150.
function roundEstimate(card, estimate) {
  let places = card.within ? countPlaces(card.within, 2) : countPlaces(estimate, 3);
  while (places < 7 && findBand(card, Number(estimate.toFixed(places))) !== findBand(card, estimate))
    places++;
  return Number(estimate.toFixed(places));
}

// Returns two measures that the card would cover if they changed places.
function findSwapped(card, x) {
  const swap = ([a, b]) => Object.assign([...x], { [a]: x[b], [b]: x[a] });
  return !isCovered(card, x) && card.swappable.find((pair) => isCovered(card, swap(pair)));
}

// Returns the part of a record that the entries decide. A record needs no card to be read.
function describeAnswer(card, { x, boxes, actual, estimate, weight, band }) {
  const values = [...x, ...boxes.map((box, index) => card.rows[index].boxes[box]), actual];
  const cell = (value) => (value === undefined || value === null || Number.isNaN(value) ? "" : value);
  const entries = listHeaders(card).map((header, index) => [header, cell(values[index])]);
  const shown = weight === estimate ? roundEstimate(card, estimate) : weight;
  return { entries, estimate: cell(estimate), shown, band: band || "", ...card.about };
}

const listHeaders = (card) => [...card.measures, ...card.rows, card.target].map(({ header }) => header);
const describeDose = (drug, amount) => ({ ...drug, amounts: undefined, amount });
