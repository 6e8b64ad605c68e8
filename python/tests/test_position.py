import pickle
import random
from xml.etree import ElementTree

import numpy as np
import pyspiel
import pytest

from outflank import Position


def test_moves_planes_and_winners_agree_with_open_spiel():
    game, rng, passes = pyspiel.load_game("othello"), random.Random(1), 0
    for _ in range(1000):
        state, position = game.new_initial_state(), Position()
        while not state.is_terminal():
            assert position.side == ["black", "white"][state.current_player()]
            assert position.legal_actions() == state.legal_actions()
            assert position.planes().ravel().tolist() == state.observation_tensor()[64:]
            action = rng.choice(state.legal_actions())
            passes += action == 64
            name = state.action_to_string(action)
            state.apply_action(action)
            assert position.play(name) == position.play(action)
            position = position.play(action)
        assert position.is_over
        assert np.sign(position.final_score) == state.returns()[position.side == "white"]
    assert passes > 100


@pytest.mark.parametrize("size", [4, 6, 8])
def test_a_position_survives_pickling_text_and_bitboards(size):
    start = Position(size=size)
    position = start.play(np.int64(start.legal_actions()[0]))
    copies = [
        pickle.loads(pickle.dumps(position)),
        eval(repr(position)),
        Position.from_bitboards(np.uint64(position.mover), position.opponent, size, "white"),
    ]
    assert {position, *copies} == {position}
    assert position not in (start, str(position))
    assert position.planes().shape == (2, size, size)


def test_a_board_from_our_csv_is_read(board):
    assert str(Position(f"'{board}")) == board


def test_a_notebook_gets_a_picture_with_every_disc():
    shapes = ElementTree.fromstring(Position("f5")._repr_svg_())
    fills = [shape.get("fill") for shape in shapes]
    assert (fills.count("black"), fills.count("white")) == (4, 1)
    assert shapes[-1].text == "White to move"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Position("f5f5"), "move 2, f5, is illegal"),
        (lambda: Position(size=5), "4, 6 and 8"),
        (lambda: Position().play("a1"), "a1 is illegal: it flips no disc"),
        (lambda: Position().play(64), "may not pass"),
        (lambda: Position().play(-1), "-1 is no move"),
        (lambda: Position.from_bitboards(1, 1), "overlap"),
        (lambda: Position.from_bitboards(1 << 7, 0, size=6), "off the 6x6 board"),
    ],
)
def test_what_is_wrong_is_named(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
