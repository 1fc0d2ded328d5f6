"""Compiling the kernels, in two parts that have little in common, so that two workers can take one each."""

import mota_core
from mota_core.encoding.board import Board
from mota_core.pipeline.kernel_list import compile_steps
from mota_core.routes.planner import annealed_route
from tests.yard import FLOOR


def workflow_kernels(folder):
    for steps in compile_steps():
        for step in steps:
            step()


def other_kernels(folder):
    board = Board(FLOOR)
    annealed_route(board, board.start, 10_000)
    mota_core.thesis_search(FLOOR)
    next(mota_core.generate(1))
