import io

from brokenly.cli.output import say, write_bytes


class Interrupted(io.RawIOBase):
    """A pipe whose every write is cut short, as by a signal."""

    written = b""

    def writable(self):
        return True

    def write(self, data):
        self.written += bytes(data[:3])
        return len(data[:3])


def test_unbuffered_output_is_written_whole(monkeypatch):
    pipe = Interrupted()
    unbuffered = io.TextIOWrapper(pipe, "utf-8", write_through=True)
    monkeypatch.setattr("sys.stdout", unbuffered)
    write_bytes([b"a long report, ", b"in pieces\n"])
    say("and a line")
    assert pipe.written == b"a long report, in pieces\nand a line\n"
