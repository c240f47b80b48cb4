"""Mouse and touch gestures. Points are (x, y) arrays in viewport pixels."""

import numpy as np


def get_center(locator):
    box = locator.bounding_box()
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def drag_with_mouse(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def drag_with_touch(page, start, end):
    """Dispatch trusted touch events, which the browser may interpret as a scroll."""
    session = page.context.new_cdp_session(page)
    for index, (x, y) in enumerate(np.linspace(start, end, 5)):
        event = {"type": "touchMove" if index else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        session.send("Input.dispatchTouchEvent", event)
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
