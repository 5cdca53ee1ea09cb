"""The terminal's cures for problems with starting a card, downloading its data and translating it."""

CURES = {
    "no start": "Give DATA, or --formula, or --like. Only --like can go with DATA.",
    "unused choice": "Leave out --{choice}.",
    "start elsewhere": "Give another folder with -o DIR.",
    "no target": "Say which, with --target. {listed}",
    "target not numbers": "Choose another column; a category goes with --adjust.",
    "no measure found": "Name one with --measure.{reasons}",
    "formula names": 'Give a name that has a space in it as --measure "Heart girth".',
    "spaced name": 'If "{name}" is one name, add --measure {quoted}.',
    "copy needs download": "`fieldcard download` gets them.",
    "not fetched": "{remedy}, or get the file by hand and give it with --data.",
    "already English": "Name another language with --lang.",
    "sheet holds work": "--import it, or choose another name.",
    "other sheet": "Use a sheet that --export wrote for this --lang.",
    "no reviewer": "Give it after --reviewed-by.",
}
