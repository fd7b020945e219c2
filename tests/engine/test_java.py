from finsig.engine.java import java_home


def test_a_java_that_is_a_stub_is_asked_where_its_home_is(tmp_path, monkeypatch):
    (stub := tmp_path / "bin/java").parent.mkdir()
    stub.write_text("#!/bin/sh\necho '    java.home = /Library/jdk/Home\nopenjdk version \"21.0.2\"' >&2")
    stub.chmod(0o755)
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(stub.parent))
    assert str(java_home()) == "/Library/jdk/Home"
