"""The `hinkit` program, also run as `python -m hinkit`."""

from hinkit.cli.process import end_on_ctrl_c


def start() -> None:
    # Before any other import, so that Ctrl-C is quiet from the first moment.
    end_on_ctrl_c()

    from hinkit.cli.main import main
    from hinkit.cli.output import tolerate_any_encoding

    tolerate_any_encoding()
    main()


# Python keeps frames in small chunks, and frees each as soon as it is empty. Imports and the
# compiler may go back and forth at a chunk's end, with system calls each time. One large frame gets
# a chunk with room for all that it calls.
start.__code__ = start.__code__.replace(co_stacksize=2**16)

if __name__ == "__main__":
    start()
