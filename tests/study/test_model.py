import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from metaphor import MetaphorError, study
from tests.planted import csv_rows
from tests.support.corpora import write

R = """
suppressMessages({library(lme4); library(car)})
d <- transform(read.csv("trials.csv"), displacement = displacement / 10, size = size / 10)
m <- glmer(improved ~ language * displacement * size + (1 | participant), d, binomial,
           control = glmerControl(optimizer = "bobyqa"))
write.csv(coef(summary(m)), "coefficients.csv")
write.csv(Anova(m, type = 2), "tests.csv")
cat(attr(VarCorr(m)$participant, "stddev"))
"""


def records(folder):
    return [json.loads(line) for line in (folder / "simulated.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    "options",
    [
        {"participants": 55},
        {"participants": 12, "deviation": 0, "seed": 1},
        {
            "participants": 15,
            "deviation": 1.5,
            "effects": {"de": (0.5, 0.5), "en": (0.7, 0.3), "es": (0.4, 0.6)},
        },
    ],
    ids=["the paper's", "people alike", "three languages"],
)
def test_the_model_is_that_of_lme4_and_car(tmp_path, options):
    check = ["Rscript", "-e", "library(lme4); library(car)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        pytest.skip("needs R with lme4 and car")
    study.simulate(tmp_path, **options)
    found = study.analyse(tmp_path)
    found.trials.astype({"improved": int}).to_csv(tmp_path / "trials.csv")
    done = subprocess.run(
        ["Rscript", write(tmp_path / "fit.R", R)], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert found.participant_deviation == pytest.approx(float(done.stdout), abs=0.02)

    expected = pd.read_csv(tmp_path / "coefficients.csv", index_col=0)
    ours = found.odds_ratios[: len(expected)]
    names = ours.term.str.replace(r"[\[\]]", "", regex=True).replace("intercept", "(Intercept)")
    np.testing.assert_allclose(ours.estimate, expected.Estimate[names], atol=0.005)
    np.testing.assert_allclose(ours.standard_error, expected["Std. Error"][names], rtol=0.01)
    tests = pd.read_csv(tmp_path / "tests.csv", index_col=0).loc[found.wald_tests.term]
    np.testing.assert_allclose(found.wald_tests.chi_squared, tests.Chisq, rtol=0.015, atol=0.02)
    assert list(found.wald_tests.df) == list(tests.Df)


def test_effects_the_size_of_the_papers_are_recovered(tmp_path):
    study.simulate(tmp_path, 600)
    shares = study.analyse(tmp_path).conflict_trials.improved
    assert list(shares) == pytest.approx([0.66, 0.34, 0.43, 0.55], abs=0.02)
    study.simulate(tmp_path)
    found = study.analyse(tmp_path)
    assert found.wald_tests.set_index("term").p["language:size"] < 0.001
    odds = found.odds_ratios.set_index("term")
    assert odds.high["size in en"] < odds.low["size in es"]
    assert odds.low["displacement in en"] > odds.high["displacement in es"]


def test_power_is_high_for_the_papers_effects_and_at_chance_for_none():
    def power(**options):
        return study.power(40, 10, **options).set_index("term").power["language:size"]

    assert power() > 0.7 and power(effects={"en": (0.5, 0.5), "es": (0.5, 0.5)}) <= 0.15


def test_those_left_out_are_counted(command, tmp_path):
    study.simulate(tmp_path / "made", 10)
    people = records(tmp_path / "made")
    people[0]["native_language"], people[1]["native_language"] = "other", "es"
    people[-1]["trials"].pop()
    for number, person in enumerate([*people, people[5]]):
        write(tmp_path / f"in/{number}.json", "\ufeff" + json.dumps(person))
    write(tmp_path / "in/notes.docx", "")
    _, output, notes = command("study", "analyse", tmp_path / "in", "--format", "csv")
    rows = csv_rows(output)
    assert {(r["language"], r["status"]): int(r["count"]) for r in rows if r["status"]} == {
        ("en", "analysed"): 8,
        ("en", "native language is not the study's"): 2,
        ("en", "a second copy"): 1,
        ("es", "analysed"): 9,
        ("es", "native language is not the study's"): 0,
        ("es", "incomplete"): 1,
    }
    answers = [
        t["answer"] for p in people[2:10] for t in p["trials"] if t["size"] < 0 < t["displacement"]
    ]
    first = next(row for row in rows if row["part"] == "conflict trials")
    assert float(first["improved"]) == pytest.approx(answers.count("improved") / len(answers))
    assert "notes.docx" in notes


def test_simulated_answers_are_marked_wherever_they_appear(command, tmp_path):
    assert "SIMULATED" in command("study", "simulate", "--out", tmp_path, "--participants", 8)[2]
    assert all(person["simulated"] for person in records(tmp_path))
    assert command("study", "analyse", tmp_path)[1].count("(SIMULATED)") == 4
    rows = json.loads(command("study", "analyse", tmp_path, "--format", "json")[1])
    assert rows and all(row["simulated"] for row in rows)
    assert "SIMULATED" in (tmp_path / "conflict-trials.svg").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda person: json.dumps(person)[:-9], r"x\.json is not whole JSON"),
        (
            lambda person: json.dumps(person).replace("improved", "better"),
            r"x\.json.*trials\.\d+\.answer",
        ),
        (lambda person: json.dumps(person | {"simulated": False}), "mixes simulated and real"),
        (lambda person: json.dumps(person | {"study": "another"}), "mixes the studies"),
        (lambda person: json.dumps(person | {"language": "es"}), "two different sets"),
    ],
)
def test_a_bad_file_is_named(tmp_path, change, message):
    study.simulate(tmp_path, 5)
    write(tmp_path / "x.json", change(records(tmp_path)[0]))
    with pytest.raises(MetaphorError, match=message):
        study.analyse(tmp_path)
    with pytest.raises(MetaphorError, match="may hold real answers"):
        study.simulate(tmp_path)


def test_answers_that_follow_one_cue_perfectly_give_no_made_up_odds(tmp_path):
    study.simulate(tmp_path / "made", 5)
    people = records(tmp_path / "made")
    for trial in (trial for person in people for trial in person["trials"]):
        trial["answer"] = "improved" if trial["size"] > 0 else "worsened"
    write(tmp_path / "in/all.json", json.dumps(people))
    found = study.analyse(tmp_path / "in")
    assert list(found.conflict_trials.improved) == [0, 1, 0, 1]
    assert found.odds_ratios.empty and "do not bound" in found.unfitted
