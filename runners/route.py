"""Finds the fewest jumps between two squares, and counts the routes."""

import argparse
import json
import os
import sys
from dataclasses import replace
from itertools import islice

import numpy as np

from models.checker import find_fault
from models.errors import InputError
from models.formats.loading import load_problem
from models.formats.tours import STYLES, format_tour, label_namer, tour_as_list
from models.problem.graph import Ints
from models.problem.problem import Problem
from models.search.routes import Routes
from runners._cli.arguments import add_problem_options, problem_options, whole_number
from runners._cli.command import Parser, run_command
from runners._terminal.messages import Exit, say
from runners._terminal.picture import check_picture_path, save_picture

_EXAMPLES = [
    "8x8 --start a1 --end h8",
    "5x9 --start 0,0 --end 4,8 --rightward --picture half.svg --row-zero-at-bottom",
    "8x8 --start a1 --end h8 --all --format moves",
    "100x100 --piece zebra --start 0,0 --end 99,99 --format json",
]


def _arguments() -> argparse.Namespace:
    parser = Parser("route", __doc__, _EXAMPLES)
    parser.add_argument("problem", metavar="PROBLEM", help="a size such as 5x9, or a file")
    parser.add_argument("--rightward", action="store_true", help="each jump must go to the right")
    parser.add_argument(
        "--all",
        action="store_true",
        help="list the shortest routes; with --rightward, the longer ones after them",
    )
    parser.add_argument("--limit", type=whole_number(1), metavar="N", help="list at most N routes")
    parser.add_argument(
        "--format", choices=["arrows", *STYLES, "json"], type=str.lower, default="arrows"
    )
    parser.add_argument("--picture", metavar="FILE", help="draw the route: .svg, .png or .pdf")
    parser.add_argument(
        "--row-zero-at-bottom", action="store_true", help="in the picture and in the grid"
    )
    add_problem_options(parser)
    return parser.read()


def _problem(arguments: argparse.Namespace) -> Problem:
    if arguments.closed:
        raise InputError("--closed is for tours: a route goes from --start to --end")
    problem = load_problem(arguments.problem, replace(problem_options(arguments), closed=False))
    if problem.has_question:
        raise InputError("--symmetry, --uncrossed, --minimise and --longest are for tours")
    if problem.given_steps or problem.required_edges or problem.required_moves:
        say("note: clues, given moves and fixed edges are for tours, and a route ignores them")
    return replace(problem, given_steps={}, required_edges=(), required_moves=())


def _main() -> Exit:
    arguments = _arguments()
    problem = _problem(arguments)
    routes = Routes(problem, arguments.rightward)
    if arguments.picture is not None:
        check_picture_path(arguments.picture, problem, [os.path.expanduser(arguments.problem)])
    # On a long board a count has more digits than Python prints by default.
    sys.set_int_max_str_digits(0)
    checked = (_checked(problem, route, arguments.rightward) for route in routes)
    first = next(checked, None)
    if arguments.picture is not None:
        save_picture(
            arguments.picture,
            problem,
            first,
            row_zero_at_bottom=arguments.row_zero_at_bottom,
            one_based=arguments.one_based,
        )
    if first is not None or arguments.format == "json":
        print(_route_text(problem, first, routes, arguments))
    is_listing = arguments.all or arguments.limit
    if is_listing:
        for route in islice(checked, arguments.limit and arguments.limit - 1):
            gap = "\n" if arguments.format in ("grid", "steps") else ""
            print(gap + _route_text(problem, route, routes, arguments))
    if arguments.format != "json":
        sys.stdout.flush()
        (say if is_listing else print)(_summary(routes))
    return Exit.NO if first is None else Exit.YES


def _checked(problem: Problem, vertices: list[int], rightward: bool) -> Ints:
    route = problem.layout.labels(np.array(vertices))
    if fault := find_fault(problem, route, visit_all=False):
        raise RuntimeError(f"the checker rejected a route: {fault.message}")
    if rightward and (np.diff(route[:, 1]) <= 0).any():
        raise RuntimeError("a jump of a rightward route does not go to the right")
    return route


def _route_text(
    problem: Problem, route: Ints | None, routes: Routes, arguments: argparse.Namespace
) -> str:
    if route is None or arguments.format == "json":
        fields = {
            "jumps": None if route is None else len(route) - 1,
            "route": None if route is None else tour_as_list(problem, route),
            "shortest_routes": routes.shortest_count,
        }
        return json.dumps(
            fields | ({"routes": routes.rightward_count} if arguments.rightward else {})
        )
    if arguments.format == "arrows":
        return "->".join(map(label_namer(problem, arguments.one_based), route.tolist()))
    text = format_tour(problem, route, arguments.format, arguments.one_based)
    upside_down = arguments.format == "grid" and arguments.row_zero_at_bottom
    return "\n".join(reversed(text.split("\n"))) if upside_down else text


def _summary(routes: Routes) -> str:
    jumps, shortest, total = routes.fewest_jumps, routes.shortest_count, routes.rightward_count
    if jumps is None:
        return f"unreachable: no {'' if total is None else 'rightward '}route leads to the end"
    counts = [f"fewest jumps: {jumps}", f"shortest routes: {shortest}"]
    return "; ".join(counts if total is None else [*counts, f"rightward routes: {total}"])


if __name__ == "__main__":
    run_command(_main)
