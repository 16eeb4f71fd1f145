import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from metaphor import MetaphorError, study
from tests.planted import csv_rows, in_subprocess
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
CLUSTERED = """
suppressMessages(library(car))
d <- transform(read.csv("trials.csv"), displacement = displacement / 10, size = size / 10)
m <- glm(improved ~ language * displacement * size, binomial, d, epsilon = 1e-12)
n <- ave(seq_len(nrow(d)), d$language, FUN = length) / 48
scores <- rowsum(model.matrix(m) * residuals(m, "response") * sqrt(n / (n - 1)), d$participant)
v <- vcov(m) %*% crossprod(scores) %*% vcov(m)
write.csv(data.frame(estimate = coef(m), error = sqrt(diag(v))), "coefficients.csv")
cat(linearHypothesis(m, matchCoefs(m, "language.*:displacement:size"), vcov. = v)$Chisq[2])
"""
ALIKE = {"en": (0.5, 0.5), "es": (0.5, 0.5)}
THREE = {"de": (0.5, 0.5), "en": (0.7, 0.3), "es": (0.4, 0.6)}


def in_r(script, found, folder):
    check = ["Rscript", "-e", "library(lme4); library(car)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        pytest.skip("needs R with lme4 and car")
    found.trials.astype({"improved": int}).to_csv(folder / "trials.csv")
    done = subprocess.run(
        ["Rscript", write(folder / "fit.R", script)], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    expected = pd.read_csv(folder / "coefficients.csv", index_col=0)
    ours = found.odds_ratios[: len(expected)]
    names = ours.term.str.replace(r"[\[\]]", "", regex=True).replace("intercept", "(Intercept)")
    return float(done.stdout), ours, expected.loc[names]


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
            "effects": THREE,
        },
    ],
    ids=["the paper's", "people alike", "three languages"],
)
def test_the_papers_model_is_that_of_lme4_and_car(tmp_path, options):
    study.simulate(tmp_path, consistency=0.5, **options)
    found = study.analyse(tmp_path, model="paper")
    deviation, ours, expected = in_r(R, found, tmp_path)
    assert found.participant_deviation == pytest.approx(deviation, abs=0.02)
    np.testing.assert_allclose(ours.estimate, expected.Estimate, atol=0.005)
    np.testing.assert_allclose(ours.standard_error, expected["Std. Error"], rtol=0.01)
    tests = pd.read_csv(tmp_path / "tests.csv", index_col=0).loc[found.wald_tests.term]
    np.testing.assert_allclose(found.wald_tests.chi_squared, tests.Chisq, rtol=0.015, atol=0.02)
    assert list(found.wald_tests.df) == list(tests.Df)


def test_the_clustered_model_is_rs_logit_with_a_sandwich(tmp_path):
    study.simulate(tmp_path / "made", 12, THREE)
    write(tmp_path / "in/all.json", json.dumps(records(tmp_path / "made")[5:]))
    found = study.analyse(tmp_path / "in")
    chi_squared, ours, expected = in_r(CLUSTERED, found, tmp_path)
    np.testing.assert_allclose(ours.estimate, expected.estimate, atol=1e-6)
    np.testing.assert_allclose(ours.standard_error, expected.error, rtol=1e-4)
    assert found.wald_tests.chi_squared.iloc[-1] == pytest.approx(chi_squared, rel=1e-4)

    odds = found.odds_ratios.set_index("term")
    welch = stats.ttest_ind_from_stats(
        *(odds.estimate["size in en"], odds.standard_error["size in en"] * 12**0.5, 12),
        *(odds.estimate["size in de"], odds.standard_error["size in de"] * 7**0.5, 7),
        equal_var=False,
    )
    assert odds.p["language[en]:size"] == pytest.approx(welch.pvalue)


def test_half_of_simulated_people_follow_motion_and_half_size(tmp_path):
    study.simulate(tmp_path, 300, ALIKE)
    trials = study.analyse(tmp_path).trials.query("displacement * size < 0")
    by_motion = (trials.improved == (trials.displacement > 0)).groupby(trials.participant).mean()
    assert (by_motion > 0.5).mean() == pytest.approx(0.5, abs=0.05)
    assert by_motion[by_motion > 0.5].mean() == pytest.approx(0.85, abs=0.02)
    assert by_motion[by_motion < 0.5].mean() == pytest.approx(0.15, abs=0.02)


def test_effects_the_size_of_the_papers_are_recovered(tmp_path):
    study.simulate(tmp_path, 600)
    shares = study.analyse(tmp_path).conflict_trials.improved
    assert list(shares) == pytest.approx([0.66, 0.34, 0.43, 0.55], abs=0.04)
    study.simulate(tmp_path, 200)
    found = study.analyse(tmp_path)
    assert found.wald_tests.set_index("term").p["language:size"] < 0.001
    odds = found.odds_ratios.set_index("term")
    assert odds.high["size in en"] < odds.low["size in es"]
    assert odds.low["displacement in en"] > odds.high["displacement in es"]


def test_power_is_high_for_the_papers_effects_and_at_chance_for_none():
    assert study.power(20).set_index("term").power["language:size"] > 0.7
    chance = study.power(200, 10, ALIKE).set_index("term").power
    assert chance.filter(like="language").between(0.015, 0.09).all()


def test_a_language_with_two_participants_does_not_block_the_others(command, tmp_path):
    study.simulate(tmp_path / "made", 8, THREE)
    people = records(tmp_path / "made")
    write(tmp_path / "all/x.json", json.dumps(people[6:]))
    write(tmp_path / "two/x.json", json.dumps(people[8:]))
    found = study.analyse(tmp_path / "all")
    assert found.wald_tests.equals(study.analyse(tmp_path / "two").wald_tests)
    assert len(found.wald_tests) == 7 and "de" in set(found.conflict_trials.language)
    assert (
        "leaves out 'de': it has fewer than 3" in command("study", "analyse", tmp_path / "all")[2]
    )


def test_what_gpboost_says_stays_out_of_the_results(tmp_path):
    study.simulate(tmp_path, seed=14, consistency=0.5)
    done = in_subprocess("study", "analyse", tmp_path, "--model", "paper", "--format", "json")
    assert "language:size" in {row["term"] for row in json.loads(done[1])}


def test_answers_about_another_topic_are_not_pooled_unasked(tmp_path):
    study.simulate(tmp_path / "made", 4)
    people = records(tmp_path / "made")
    for person in people[1:]:  # The English speakers saw an earlier page than the Spanish.
        topic = "the economy" if person["language"] == "en" else "public safety"
        person["asked"] = {"en": [topic, "Has it improved?"]}
    write(tmp_path / "in/x.json", json.dumps(people))
    with pytest.raises(MetaphorError, match="about 'the economy' and about 'public safety'"):
        study.analyse(tmp_path / "in")
    found = study.analyse(tmp_path / "in", pool=True)
    assert (found.trials.participant.nunique(), found.unworded) == (8, 1)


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
    assert found.odds_ratios.empty and "do not bound" in found.left_out["en"]
