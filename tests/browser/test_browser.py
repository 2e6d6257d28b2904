import io
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from previewing import previewing
from support import PROGRAM, assert_same, exposed, load, noise, pixweld, save, save_pages

PHOTO = "median(3) | exposure(1.5) | sharpen()"
MARKUP = "<img src=x onerror=alert(1)>&amp;\"'.tif"

expect.set_options(timeout=60_000)


def screen(locator):
    return np.array(Image.open(io.BytesIO(locator.screenshot())).convert("RGB"))


def settle(page):
    page.wait_for_selector("#stage[aria-busy=false]")


def written(page, source="a.tif"):
    pixweld("run", page.input_value("#text"), source, "-o", "expected.tif")
    return load("expected.tif")


def assert_shows(page, before, after, corner=None, split=0.5, zoom=1):
    """Compares a screenshot of the stage with two images that are larger than it.

    The areas of the labels and the divider are left out.
    """
    settle(page)
    shown = screen(page.locator("#stage"))
    height, width = shown.shape[:2]
    for image, columns in [
        (before, slice(8, int(width * split) - 45)),
        (after, slice(int(width * split) + 45, -8)),
    ]:
        image = image.repeat(zoom, 0).repeat(zoom, 1)
        left, top = corner or ((image.shape[1] - width) // 2, (image.shape[0] - height) // 2)
        assert_same(shown[80:-8, columns], image[top : top + height, left : left + width][80:-8, columns])


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, by):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + by[0], start[1] + by[1], steps=6)
    page.mouse.up()


@pytest.mark.parametrize("density", [1, 2])
def test_a_slider_shows_the_pixels_that_run_writes(visit, density):
    pixels = save("a.tif", noise((1500, 1700, 3)) // 2)
    with previewing("a.tif", PHOTO) as preview:
        page = visit(preview.address, device_scale_factor=density)
        settle(page)
        page.get_by_role("button", name="100%").click()
        assert_shows(page, pixels, written(page))

        drag(page, middle_of(page.get_by_role("slider", name="exposure gain")), (30, 0))
        gain = page.get_by_role("textbox", name="exposure gain").input_value()
        assert float(gain) > 2
        assert page.input_value("#text") == f"median(3) | exposure({gain}) | sharpen()"
        assert_shows(page, pixels, written(page))
        expect(page.locator("#timing")).to_contain_text("ms in all, on cpu (")
        page.get_by_role("button", name="Zoom in").click()
        assert_shows(page, pixels, written(page), zoom=2)


def test_panning_zooming_the_divider_and_the_values_under_the_pointer(visit):
    pixels = save("a.tif", noise((900, 1200, 3)))
    with previewing("a.tif", "exposure(1.5)") as preview:
        page = visit(preview.address)
        settle(page)
        result = exposed(pixels)
        expect(page.locator("#clipped")).to_contain_text(
            f"Clipped: {np.isin(result, [0, 255]).any(2).mean():.2%}"
        )
        stage = page.locator("#stage").bounding_box()
        page.keyboard.press("1")
        drag(page, (20, stage["y"] + 20), (400, 400))
        drag(page, (300, stage["y"] + 300), (-25, -40))
        assert_shows(page, pixels, result, (25, 40))

        page.mouse.move(100, stage["y"] + 200)
        before, after = (", ".join(map(str, image[240, 125])) for image in (pixels, result))
        expect(page.locator("#pixel")).to_have_text(f"x 125, y 240 before {before} after {after}")

        drag(page, middle_of(page.locator("#divider")), (-stage["width"] / 4, 0))
        assert_shows(page, pixels, result, (25, 40), split=0.25)
        page.mouse.move(100, stage["y"] + 200)
        page.mouse.wheel(0, -600)
        expect(page.locator("#zoom")).to_have_text("400%")
        settle(page)
        assert_same(screen(page.locator("#stage"))[200, 100], pixels[240, 125])


def test_the_steps_and_the_text_follow_each_other(visit):
    save("a.tif", noise((300, 400, 3)))
    with previewing("a.tif", "sharpen( .5 ) | linear([1, 1.5, 2])") as preview:
        page = visit(preview.address)
        text, steps = page.locator("#text"), page.locator("#steps h3")
        page.get_by_role("slider", name="linear scale 1").fill("0.25")
        expect(text).to_have_value("sharpen( .5 ) | linear([1, 0.25, 2])")
        page.select_option("#new-step", "resize")
        page.get_by_role("button", name="Add step").click()
        expect(page.get_by_role("slider", name="resize width")).to_have_attribute("max", "800")
        page.get_by_role("slider", name="resize scale").fill("0.5")
        page.get_by_role("combobox", name="resize filter").select_option("area")
        page.get_by_role("button", name="Move up resize").click()
        page.get_by_role("button", name="Remove sharpen").click()
        expect(text).to_have_value("resize(filter=area, scale=0.5) | linear([1, 0.25, 2])")
        expect(page.locator("#facts")).to_contain_text("→ 200×150")

        text.fill("gaussian(3) | mediun(3)")
        expect(page.locator("#mistake")).to_contain_text(
            "Column 15: unknown step 'mediun'; did you mean 'median'?"
        )
        expect(page.locator("#underlay mark")).to_have_text("mediun")
        expect(page.get_by_role("button", name="Copy command")).to_be_disabled()
        expect(page.get_by_role("button", name="Add step")).to_be_disabled()
        text.fill("gaussian(3) | channels([7])")
        expect(steps).to_have_text(["gaussian", "channels"])
        expect(page.get_by_role("slider", name="gaussian sigma")).to_have_value("3")
        expect(page.locator("#steps .failing")).to_contain_text("there is no channel 7")
        page.get_by_role("textbox", name="channels order").fill("[1,")
        expect(page.locator("#mistake")).to_contain_text("expected")
        page.keyboard.type(" 0, 2]")
        expect(text).to_have_value("gaussian(3) | channels([1, 0, 2])")
        expect(page.locator("#mistake")).to_be_empty()
        expect(page.locator("#problem")).to_be_empty()


def test_controls_write_only_what_was_meant(visit):
    save("a.tif", noise((300, 400, 5)))
    with previewing("a.tif", "crop(10, 20, 100, 50) | linear([1, 2, 3, 4, 0.5])") as preview:
        page = visit(preview.address)
        expect(page.get_by_role("slider", name="crop x")).to_have_attribute("max", "300")
        expect(page.get_by_role("slider", name="crop height")).to_have_attribute("max", "280")
        page.get_by_role("slider", name="linear scale 4").fill("1.5")
        page.get_by_role("textbox", name="linear offset").fill("0,5")
        expect(page.locator(".control .error:visible")).to_contain_text("Give one value")
        assert page.input_value("#text") == "crop(10, 20, 100, 50) | linear([1, 2, 3, 4, 1.5])"
        page.get_by_role("slider", name="linear offset").fill("0.5")
        expect(page.locator(".control .error:visible")).to_have_count(0)


def test_every_step_can_be_added(visit):
    save("a.tif", noise((100, 120, 3)))
    with previewing("a.tif") as preview:
        page = visit(preview.address)
        for step in preview.post("start")["steps"]:
            page.select_option("#new-step", step["name"])
            page.locator("#add").dispatch_event("click")
            expect(page.locator("#steps .control")).to_have_count(len(step["parameters"]))
            expect(page.locator("#steps h3")).to_have_text([step["name"]])
            settle(page)
            assert page.inner_text("#problem") == page.inner_text("#mistake") == ""
            page.fill("#text", "")


def tab_to(page, name):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("(it => it.ariaLabel ?? it.textContent)(document.activeElement)") == name:
            return
    pytest.fail(f"Tab does not reach {name}")


def test_the_keyboard_alone_and_a_name_that_looks_like_markup(visit):
    save("in/0.tif")
    pixels = save(f"in/{MARKUP}", noise((900, 1200, 3)))
    with previewing("in", "invert() | exposure(1)") as preview:
        page = visit(preview.address)
        press = page.keyboard.press
        settle(page)
        tab_to(page, "Images")
        press("ArrowRight")
        expect(page.locator("#facts")).to_contain_text("1200×900")
        expect(page.locator("h1")).to_have_text(MARKUP)
        expect(page.get_by_role("option", selected=True, name=MARKUP).locator("canvas")).to_be_visible()
        tab_to(page, "Move up exposure")
        press("Enter")
        tab_to(page, "exposure gain")
        press("PageUp")
        press("ArrowLeft")
        expect(page.locator("#text")).to_have_value("exposure(1.39) | invert()")

        tab_to(page, "Copy command")
        press("Enter")
        expect(page.locator("#outcome")).to_contain_text("Copied")
        command = page.evaluate("navigator.clipboard.readText()")
        subprocess.run(
            ["sh", "-c", command],
            env={**os.environ, "PATH": str(PROGRAM.parent)},
            executable="/bin/sh",
            check=True,
        )
        result = load(f"output/{MARKUP}")
        tab_to(page, "Download result")
        with page.expect_download() as download:
            press("Enter")
        assert download.value.suggested_filename.endswith("_result.tif")
        assert download.value.path().read_bytes() == Path("output", MARKUP).read_bytes()

        tab_to(page, "Before and after")
        for key in ["1", *["ArrowLeft", "ArrowUp"] * 4, "Tab", *["ArrowRight"] * 10]:
            press(key)
        assert_shows(page, pixels, result, (0, 0), split=0.7)
        for key in ["Shift+Tab", "Shift+ArrowLeft", "Shift+ArrowLeft"]:
            press(key)
        height, width = screen(page.locator("#stage")).shape[:2]
        expect(page.locator("#pixel")).to_contain_text(
            ", ".join(map(str, result[height // 2, width // 2 - 1]))
        )
        assert page.locator("img").count() == 0


def test_a_stretch_is_labelled_and_pages_and_bands_can_be_chosen(visit):
    save("in/a.tif", noise((40, 50, 7), "u2") // 16)
    save_pages("in/b.tif", [5, 7], 9)
    Path("in/c.tif").write_bytes(b"II*\0")
    with previewing("in") as preview:
        page = visit(preview.address)
        page.get_by_label("Band shown as red").fill("6")
        expect(page.locator("#after-label")).to_contain_text("bands 6, 1, 2 of 7; display stretch")
        page.select_option("#stretch", "none")
        expect(page.locator("#before-label")).to_contain_text("no stretch: 0 to 65535")
        page.get_by_role("option", name="b.tif").click()
        page.fill("#page", "1")
        expect(page.locator("#facts")).to_have_text("9×7, 1 × f32")
        page.get_by_role("option", name="c.tif").click()
        expect(page.locator("#problem")).not_to_be_empty()
        expect(page.locator("#before canvas")).to_be_hidden()
        expect(page.locator("#page")).to_be_hidden()
    page.get_by_role("option", name="a.tif").click()
    expect(page.locator("#problem")).to_contain_text("The preview has ended")


def test_the_report(visit):
    pixels = save(f"in/{MARKUP}", noise((100, 120, 3)))
    save("in/large.tif", noise((600, 800, 3)))
    Path("in/<b>broken.tif").write_text("no image")
    pixweld("run", PHOTO, "in", "-o", "out", "--report", "report.html", status=1)
    page = visit(Path("report.html").resolve().as_uri())
    expect(page.locator("#failures td").first).to_have_text("in/<b>broken.tif")
    expect(page.locator(".pair h3")).to_have_text([f"in/{MARKUP}", "in/large.tif"])
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [120, 120, 240, 240]
    for side, expected in [("Before", pixels), ("After", load(f"out/{MARKUP}"))]:
        shown = screen(page.get_by_alt_text(f"{side}: in/{MARKUP}"))
        # A screenshot has one more row or column if the picture starts at a fractional position.
        assert any(np.array_equal(shown[y : y + 100, x : x + 120], expected) for x in (0, 1) for y in (0, 1))
