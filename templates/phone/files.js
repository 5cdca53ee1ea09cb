// The records as a CSV file and as a workbook. The headers are the same in every language.

const headDrug = ({ name, strength, unit }) => `${name}, ${strength} (${unit})`;
const listAmounts = ({ drugs }) => drugs.map((drug) => [headDrug(drug), drug.amount]);

function describeTreatment({ drugs, offered, foods }) {
  const write = ({ amount, unit }) => `${amount} ${unit}${unit === "tablet" && amount > 1 ? "s" : ""}`;
  const given = drugs.map((drug) => `${drug.name}, ${drug.strength}: ${write(drug)}, ${drug.route}`);
  if (!drugs.length && offered) return `not recorded; the card's amounts were ${offered}`;
  return given.join("; ") || (foods.length ? "no drug given" : "");
}

// Returns a header row, and a row for each record. Each group of columns holds those of every record.
function tabulate(records) {
  const isDosed = (record) => record.drugs.length || (!record.offered && listEarlier(record).length);
  const waitEnd = (record, food) =>
    isDosed(record) ? findWaitEnd(record, food) || "see the label" : record.offered ? "not known" : "";
  const listFoods = ({ foods }) => (foods.length ? [...new Set(["meat", "milk", ...foods])] : []);
  const groups = [
    ({ time, tag, species }) => Object.entries(species ? { time, tag, species } : { time, tag }),
    ({ title, code }) => Object.entries({ card: title, version: code }),
    ({ entries }) => entries,
    ({ estimate, unit, band }) => Object.entries(band ? { estimate, unit, band } : { estimate, unit }),
    listAmounts,
    (record) => listFoods(record).map((food) => [`use ${food} from`, waitEnd(record, food)]),
    (record) => Object.entries({ treatment: describeTreatment(record), note: record.note }),
    (record) => listEarlier(record).map(({ time }) => ["treated before", time]),
    ({ corrected }) => (corrected ? [["corrected", corrected]] : []),
  ];
  const table = [records.length ? [] : ["time", "tag"], ...records.map(() => [])];
  // A card's own column keeps its name, so that `predict` finds it.
  const entered = new Set();
  records.forEach(({ entries }) => entries.forEach(([header]) => entered.add(header.toLowerCase())));
  groups.forEach((group, place) => {
    const rows = records.map((record) => new Map(group(record)));
    for (const header of new Set([].concat(...rows.map((row) => [...row.keys()])))) {
      table[0].push(place !== 2 && entered.has(header) ? "record " + header : header);
      rows.forEach((row, index) => table[index + 1].push(row.has(header) ? row.get(header) : ""));
    }
  });
  return table;
}

function writeCsv(records) {
  // A spreadsheet would run text that starts like a formula, also after a semicolon that it splits on.
  const quote = (text) => `"${text.replace(/(^|[;\t])(?=\s*[-+=@])/g, "$1'").replace(/"/g, '""')}"`;
  const writeCell = (cell) => (typeof cell === "number" || /^-?[\d.]*$/.test(cell) ? cell : quote(cell));
  const lines = tabulate(records).map((cells) => cells.map(writeCell).join() + "\r\n");
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}

const escapeXml = (text) =>
  text
    .replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, "")
    .replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const nameColumn = (index) =>
  (index < 26 ? "" : nameColumn(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
const joinEach = (items, write) => items.map(write).join("");

function writeSheet(table) {
  const writeCell = (cell, place, style) =>
    typeof cell === "number"
      ? `<c r="${place}"><v>${cell}</v></c>`
      : cell &&
        `<c r="${place}" s="${style}" t="inlineStr"><is><t xml:space="preserve">${escapeXml(cell)}</t></is></c>`;
  const writeRow = (cells, row) =>
    `<row r="${row + 1}">${joinEach(cells, (cell, column) => writeCell(cell, nameColumn(column) + (row + 1), row ? 1 : 2))}</row>`;
  const width = (column) => 4 + Math.min(60, Math.max(...table.map((cells) => String(cells[column]).length)));
  const writeCol = (_, at) => `<col min="${at + 1}" max="${at + 1}" width="${width(at)}" customWidth="1"/>`;
  return `<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
    <sheetViews><sheetView workbookViewId="0">
    <pane ySplit="1" topLeftCell="A2" state="frozen"/></sheetView></sheetViews>
    <cols>${joinEach(table[0], writeCol)}</cols>
    <sheetData>${joinEach(table, writeRow)}</sheetData>
    <autoFilter ref="A1:${nameColumn(table[0].length - 1)}${table.length}"/></worksheet>`;
}

function writeWorkbook(records) {
  const pieces = writeZip({ ...PAGE.workbook, "xl/worksheets/sheet1.xml": writeSheet(tabulate(records)) });
  return new Blob(pieces, { type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" });
}

// Returns the pieces of a zip file with no compression.
function writeZip(parts) {
  const shorts = (...values) => Uint16Array.from(values);
  const longs = (...values) => Uint32Array.from(values);
  const size = (pieces) => pieces.reduce((sum, piece) => sum + piece.byteLength, 0);
  const [files, index] = [[], []];
  for (const part of Object.entries(parts)) {
    const [name, data] = part.map((text) => new TextEncoder().encode(text));
    let crc = -1;
    for (const byte of data) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    }
    const header = [shorts(20, 0, 0, 0, 33), longs(~crc, data.length, data.length), shorts(name.length, 0)];
    index.push(longs(0x02014b50), shorts(20), ...header, shorts(0, 0, 0), longs(0, size(files)), name);
    files.push(longs(0x04034b50), ...header, name, data);
  }
  const count = Object.keys(parts).length;
  const end = [longs(0x06054b50), shorts(0, 0, count, count), longs(size(index), size(files)), shorts(0)];
  return [...files, ...index, ...end];
}
