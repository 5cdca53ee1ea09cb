"""Twenty three-scale nomograms in one PyNomo process, written to the current folder."""

from pynomo.nomographer import Nomographer


def scale(title: str, low: float, high: float, slope: float, constant: float = 0) -> dict[str, object]:
    ticks = {"tick_levels": 3, "tick_text_levels": 2}
    return {"title": title, "u_min": low, "u_max": high, "function": lambda u: slope * u + constant, **ticks}


for number in range(20):
    constant = 160 + number
    block = {
        "block_type": "type_1",
        "f1_params": scale("Girth", 90, 134, 2),
        "f2_params": scale("Weight", 248 - constant, 380 - constant, -1, -constant),
        "f3_params": scale("Length", 68, 112, 1),
        "isopleth_values": [[117, "x", 97]],
    }
    size = {"paper_height": 24, "paper_width": 14, "transformations": [("scale paper",)]}
    Nomographer({"filename": f"{number}.pdf", "block_params": [block], **size})
