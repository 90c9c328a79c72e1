import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.index.llm.prompt import read_answers

ONE, TWO = '{"id": 1, "questions": ["why {x}?"]}', '{"id": "2", "questions": ["say \\"hi\\""]}'
BOTH = {1: ["why {x}?"], 2: ['say "hi"']}


def read(answer):
    return {number: written.questions for number, written in read_answers(answer, 2).items()}


@pytest.mark.parametrize(
    "answer",
    [
        f"{ONE}\n{TWO}",
        f"\ufeff{TWO}\r\n\r\n{ONE}\r\n{ONE}",
        f'Here are {{both}} of the "notes:\n```json\n{{"notes": [{ONE}, {TWO},]}}\n```',
        f'<think>{{"id": 1, "questions": ["a draft"]}}</think>{ONE}{TWO}',
        f'{{"id": 1, "questions": ["...", ""]}}{ONE}{TWO}{{"id": 3, "questions": ["whose?"]}}{{"questions": ["and?"]}}',
        f'[{ONE}, {TWO}, {{"id": 1, "questions": ["cut sh',
    ],
)
def test_answers_are_found_in_any_wrapping(answer):
    assert read(answer) == BOTH


@pytest.mark.parametrize("second", ['{"id": 2, "questions": "one"}', TWO + '{"id": 2, "questions": ["dictated"]}'])
def test_a_bad_answer_costs_only_its_own_note(second):
    assert read(ONE + second) == {1: BOTH[1]}


@given(st.lists(st.text(), max_size=12), st.text())
def test_whatever_is_read_is_fit_to_store(questions, noise):
    for prompts in read(noise + json.dumps({"id": 1, "questions": questions})).values():
        assert 1 <= len(prompts) == len(set(prompts)) <= 8
        assert all(prompt.strip() and not {"\n", "\0"} & set(prompt) for prompt in prompts)
