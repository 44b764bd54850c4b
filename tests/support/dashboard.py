"""Writing a dashboard, and finding its parts in a browser."""

PHONE, TABLET, DESKTOP = ({"width": width, "height": 700} for width in (390, 820, 1400))


def shown(page):
    return page.locator("[data-host]:not([hidden])").evaluate_all("rows => rows.map(row => row.dataset.host)")


def row(page, host):
    return page.locator(f'[data-host="{host}"]')


def written(lab, *known, focus=()):
    lab.reports(*known, focus=focus).write_stored()
    return lab
