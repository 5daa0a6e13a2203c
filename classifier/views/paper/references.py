"""The works that a manuscript cites: those whose method its text names, numbered in that order."""

import re
from dataclasses import dataclass, field, replace

from classifier.blocks import Block, Paragraph

# By the words that call for it.
WORKS = {
    "TRIPOD+AI statement": "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated "
    "guidance for reporting clinical prediction models that use regression or machine learning "
    "methods. BMJ 2024;385:e078378. doi:10.1136/bmj-2023-078378",
    "Riley's criteria": "Riley RD, Snell KIE, Ensor J, et al. Minimum sample size for developing a "
    "multivariable prediction model: part II - binary and time-to-event outcomes. Stat Med "
    "2019;38:1276-96. doi:10.1002/sim.7992",
    "restricted cubic spline": "Harrell FE Jr. Regression modeling strategies. 2nd ed. Cham: "
    "Springer; 2015.",
    "Cox model": "Cox DR. Regression models and life-tables. J R Stat Soc B 1972;34:187-220.",
    "Efron's method": "Efron B. The efficiency of Cox's likelihood function for censored data. "
    "J Am Stat Assoc 1977;72:557-65.",
    "Grambsch and Therneau": "Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics "
    "based on weighted residuals. Biometrika 1994;81:515-26.",
    "The random forest": "Breiman L. Random forests. Mach Learn 2001;45:5-32.",
    "Platt scaling": "Platt JC. Probabilities for SV machines. In: Smola AJ, Bartlett P, "
    "Schölkopf B, Schuurmans D, editors. Advances in large margin classifiers. Cambridge, MA: MIT "
    "Press; 2000. p. 61-74.",
    "Wilson's": "Wilson EB. Probable inference, the law of succession, and statistical inference. "
    "J Am Stat Assoc 1927;22:209-12.",
    "Simel's": "Simel DL, Samsa GP, Matchar DB. Likelihood ratios with confidence: sample size "
    "estimation for diagnostic test studies. J Clin Epidemiol 1991;44:763-70.",
    "Newcombe's score interval": "Newcombe RG. Confidence intervals for an effect size measure "
    "based on the Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. Stat Med "
    "2006;25:559-73.",
    "DeLong's": "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more "
    "correlated receiver operating characteristic curves: a nonparametric approach. Biometrics "
    "1988;44:837-45.",
    "Bonett and Price's": "Bonett DG, Price RM. Adjusted Wald confidence interval for a difference "
    "of binomial proportions based on paired data. J Educ Behav Stat 2012;37:479-88.",
    "Holm's correction": "Holm S. A simple sequentially rejective multiple test procedure. Scand J "
    "Stat 1979;6:65-70.",
    "decision curve analysis": "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for "
    "evaluating prediction models. Med Decis Making 2006;26:565-74.",
    "standardised differences": "Austin PC. Balance diagnostics for comparing the distribution of "
    "baseline covariates between treatment groups in propensity-score matched samples. Stat Med "
    "2009;28:3083-107.",
    "Firth's": "Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27-38.",
    "Rubin's rules": "Rubin DB. Multiple imputation for nonresponse in surveys. New York: Wiley; "
    "1987.",
    "Benjamini and Hochberg": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. J R Stat Soc B 1995;57:289-300.",
    "Youden's": "Youden WJ. Index for rating diagnostic tests. Cancer 1950;3:32-5.",
    "performance score (MLcps)": "Akshay A, et al. MLcps: machine learning cumulative performance "
    "score. GigaScience. doi:10.1093/gigascience/giad108",
    "corrected resampled t test": "Nadeau C, Bengio Y. Inference for the generalization error. "
    "Mach Learn 2003;52:239-81.",
}
# Users' names stand in quotes and are skipped: a class may well be "Wilson's disease".
_CUE = re.compile(f"“[^”]*”|({'|'.join(map(re.escape, WORKS))})")


@dataclass
class References:
    cues: list[str] = field(default_factory=list)

    def cite(self, block: Block) -> Block:
        """A paragraph with a number where a method is first named."""
        if not isinstance(block, Paragraph):
            return block
        return replace(block, text=_CUE.sub(self._numbered, block.text))

    def _numbered(self, found: re.Match[str]) -> str:
        if not found[1] or found[1] in self.cues:
            return found[0]
        self.cues.append(found[1])
        return f"{found[1]} [{len(self.cues)}]"

    def blocks(self) -> list[Block]:
        return [Paragraph(f"{n}. {WORKS[cue]}", "note") for n, cue in enumerate(self.cues, 1)]
