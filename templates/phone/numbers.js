// Reading and writing numbers. `words` holds the language that is shown.

function simplify(text) {
  return text
    .replace(/[\u200e\u200f]/g, "")
    .replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16)
    .replace(/[०-९]/g, (digit) => digit.charCodeAt(0) - 0x966)
    .replace(/[¼-¾⅐-⅞]/g, (fraction) => " " + fraction.normalize("NFKC").replace("⁄", "/"))
    .replace("٫", ".")
    .replace(/[،٬]/, ",")
    .replace("−", "-")
    .trim()
    .toLowerCase();
}

// Returns NaN for anything but one number, which may have a fraction and the field's own unit after it.
function readNumber(text, { low = 0, high = Infinity, spellings = [] }) {
  const [, typed, unit] = simplify(text).match(/^([-\d.,/\s]*?)\s*([^-\d.,/\s][^]*)?$/);
  if (unit && !spellings.includes(unit)) return NaN;
  const fraction = typed.match(/^(?:(\d+)[\s-]+)?(\d+)\/(2|3|4|8|10|16)$/);
  // "461/2" is refused, since its space could belong in two places.
  if (fraction)
    return fraction[2] / fraction[3] < 1 ? Number(fraction[1] || 0) + fraction[2] / fraction[3] : NaN;
  if (!/^-?(\d+[.,]?\d*|[.,]\d+)$/.test(typed)) return NaN;
  // "1,200" is refused where it could be in thousands.
  const whole = Number(typed.replace(/[.,]/, ""));
  const mayGroup = /^-?[1-9]\d{0,2}[.,]\d{3}$/.test(typed) && !text.includes(words.decimal);
  return mayGroup && whole >= low && whole <= high ? NaN : Number(typed.replace(",", "."));
}

const isInside = (value, { low, high }) => value >= low && value <= high;

// Tells whether more typing could make the text a number in the field's range.
function mayBeHalfTyped(text, field) {
  const typed = simplify(text);
  const endings = ["2", "6", "/2", "/4", "/8", "/16", "1/2", "9", "99", "999", "9999", "99999"];
  const candidates = endings.map((ending) => typed + ending);
  const units = field.spellings.map((unit) =>
    typed.replace(/[^\d.,/\s].*/, (start) => (unit.startsWith(start) ? unit : start)),
  );
  const ends = [field.low, field.high].map(String).filter((end) => end.startsWith(typed.replace(",", ".")));
  return [...candidates, ...units, ...ends].some(
    (each) => each !== typed && isInside(readNumber(each, field), field),
  );
}

// "1.234" gets a 0, so that nobody reads it as thousands.
function writeNumber(value, places = 7) {
  const digits = (value + 0).toLocaleString("en-US", { useGrouping: false, maximumFractionDigits: places });
  const padded = /^-?[1-9]\d{0,2}\.\d{3}$/.test(digits) ? digits + "0" : digits;
  return padded
    .replace(/^-0$/, "0")
    .replace(".", words.decimal)
    .replace(/\d/g, (digit) => words.digits[digit]);
}

// The marks keep two numbers in Arabic digits from changing places.
const writeSpan = (low, high, places) =>
  [low, high].map((end) => writeNumber(end, places)).join(low < 0 ? "\u200e – " : "\u200e–");

// The places that keep this many digits of a value.
const countPlaces = (value, digits) =>
  Math.min(7, Math.max(0, digits - 1 - Math.floor(Math.log10(Math.abs(value) || 1))));
