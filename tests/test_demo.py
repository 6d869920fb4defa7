"""`guardian demo`, with its real daemon and hook."""

import os

from guardian.cli import demo


def test_the_demo_shows_its_alerts_and_touches_only_its_own_folder(home, tmp_path, capfd):
    (folder := tmp_path / "demo").mkdir()
    demo.watch(folder, pause_seconds=0)
    shown = capfd.readouterr().out
    assert (shown.count("  URGENT "), shown.count("This call was held")) == (2, 1)
    assert "s3cr3t" not in shown
    assert os.listdir(home) == []
