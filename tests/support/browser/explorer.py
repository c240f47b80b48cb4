"""A page object for the explorers, and the data that their tests share."""

import re

from numpy.testing import assert_allclose

from support.browser.gestures import drag_with_mouse, drag_with_touch, get_center
from support.sample_book import make_code_cell

EXPLORER_NAMES = ["window", "spline", "sampler"]
SAMPLE_CHAPTER_PATH = "notebooks/01_sample.html"

WALL = (-3, 3)
# (n, smallest, largest) of the initial stars.
X_EXTREMES = (10, -0.130085, 1.441607)
Y_EXTREMES = (10, -0.060750, 1.765035)


def make_explorer_cell(name):
    """Return a figure cell that is the static fallback of the explorer `name`."""
    # As in the book, the retina format gives the output an explicit width and height.
    source = (
        "%config InlineBackend.figure_format = 'retina'\n"
        "import matplotlib.pyplot as plt\nplt.plot([0, 1])\nplt.show()"
    )
    mystnb = {"image": {"alt": "A line."}, "figure": {"caption": "A static figure."}}
    return make_code_cell(source, "hide-input", explorer=name, mystnb=mystnb)


class Explorer:
    """One explorer on `page`. A `label` is a prefix of a button's accessible name.

    An explorer replaces its SVG elements whenever it is resized, which may be a frame after an
    input. Methods therefore query and measure those elements in a single script.
    """

    def __init__(self, page, name):
        self.page = page
        self.root = page.locator(f"#{name}-explorer")
        self.live_region = self.root.get_by_role("status")

    def get_part(self, name):
        return self.root.locator(f'[data-part="{name}"]')

    def get_button(self, label):
        return self.root.get_by_role("button", name=re.compile(f"^{label}")).first

    def read_number(self, part_name):
        return float(self.get_part(part_name).inner_text().replace("−", "-"))

    def read_numbers(self, part_names):
        """Read several parts in one round trip."""
        texts = self.root.evaluate(
            """(root, names) =>
                names.map((name) => root.querySelector(`[data-part="${name}"]`).innerText)""",
            part_names,
        )
        return [float(text.replace("−", "-")) for text in texts]

    def read_position(self, label):
        """Parse a handle's data coordinates from its accessible name."""
        name = self.get_button(label).get_attribute("aria-label").replace("−", "-")
        return [float(number) for number in re.findall(r"-?\d+\.\d+", name)]

    def take_snapshot(self):
        """Return the markup of every plot and table."""
        return self.root.locator(".plot-area > svg, table").evaluate_all(
            "elements => elements.map((element) => element.innerHTML)"
        )

    def measure_height(self, part_name, selector):
        return self.get_part(part_name).evaluate(
            "(svg, selector) => svg.querySelector(selector).getBBox().height", selector
        )

    def is_unclipped(self, part_name, selector):
        """Return whether `selector` has matches, and all lie inside their plot's viewport."""
        return self.get_part(part_name).evaluate(
            """(svg, selector) => {
                const elements = [...svg.querySelectorAll(selector)];
                return elements.length > 0 && elements.every((element) => {
                    const box = element.getBBox();
                    const view = element.ownerSVGElement.viewBox.baseVal;
                    return box.x >= view.x && box.x + box.width <= view.x + view.width
                        && box.y >= view.y && box.y + box.height <= view.y + view.height;
                });
            }""",
            selector,
        )

    def scroll_to_handle(self, label):
        """Scroll a handle to the middle of the viewport, and return its centre in pixels."""
        button = self.get_button(label)
        button.evaluate("button => button.scrollIntoView({block: 'center', behavior: 'instant'})")
        return get_center(button)

    def press_keys(self, label, *keys):
        self.get_button(label).focus()
        for key in keys:
            self.page.keyboard.press(key)

    def drag_handle(self, label, offset):
        start = self.scroll_to_handle(label)
        drag_with_mouse(self.page, start, start + offset)

    def move_handle_diagonally(self, label, input_method, distance_px):
        """Move a handle right and up, by `distance_px` or by one press of each arrow key."""
        if input_method == "keyboard":
            self.press_keys(label, "ArrowRight", "ArrowUp")
            return
        start = self.scroll_to_handle(label)
        end = start + [distance_px, -distance_px]
        {"mouse": drag_with_mouse, "touch": drag_with_touch}[input_method](self.page, start, end)
        # The handle would stop short of `end` if the browser had cancelled the pointer to scroll.
        assert_allclose(get_center(self.get_button(label)), end, rtol=0, atol=4)
