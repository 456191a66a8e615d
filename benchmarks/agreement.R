# Print R's figures for the tests of trees with predictors, factors and the bivariate meta-analysis.
# Usage: Rscript agreement.R STUDIES.csv, for a table with the columns TP, FN, FP and TN.
suppressMessages({library(glmmTMB); library(lme4); library(psych); library(lavaan)})
options(digits = 9, width = 120)

people <- bfi[1:400, ]
long <- expand.grid(person = 1:400, item = 1:5)
long$rating <- as.matrix(people[paste0("N", 1:5)])[as.matrix(long)]
long <- na.omit(long)
strength <- ceiling(abs(long$rating - 3.5))
decisions <- rbind(
  cbind(long, node = 1, yes = long$rating > 3),
  cbind(long, node = 2, yes = strength > 1),
  cbind(long, node = 3, yes = strength > 2)[strength > 1, ]
)
centred <- function(x) (x - mean(x))[decisions$person]
decisions <- transform(
  decisions,
  node = factor(node), item = factor(item),
  female = centred(people$gender == 2), age = centred(people$age)
)
for (formula in c(
  yes ~ 0 + item:node + node:female + node:age + (0 + node | person),
  yes ~ 0 + item:node + female + age + (1 | person)
)) {
  fit <- glmmTMB(formula, decisions, family = binomial)
  print(logLik(fit))
  print(summary(fit)$coefficients$cond[, 1:2])
}

worry <- na.omit(bfi[paste0("N", 1:5)])
all_items <- na.omit(bfi[1:25])
for (fit in list(fa(worry, 1, fm = "ml"), fa(all_items, 5, fm = "ml", rotate = "oblimin"))) {
  print(list(unclass(fit$loadings), fit$Phi, fit$STATISTIC, fit$RMSEA[1], head(fit$scores, 3)))
}
print(fa.parallel(all_items, fa = "pc", plot = FALSE)$ncomp)
model <- "
  f =~ a*N1 + b*N2 + c*N3 + d*N4 + e*N5
  N1 ~~ u*N1; N2 ~~ v*N2; N3 ~~ w*N3; N4 ~~ x*N4; N5 ~~ y*N5
  omega := (a+b+c+d+e)^2 / ((a+b+c+d+e)^2 + u+v+w+x+y)"
fit <- cfa(model, worry, std.lv = TRUE, estimator = "MLM")
print(as.data.frame(tail(parameterEstimates(fit), 1))[c("label", "est", "se")])

studies <- read.csv(commandArgs(trailingOnly = TRUE)[1])
counts <- with(studies, data.frame(
  study = seq_along(TP), rate = rep(c("sensitivity", "specificity"), each = length(TP)),
  right = c(TP, TN), wrong = c(FN, FP)
))
fit <- glmer(
  cbind(right, wrong) ~ 0 + rate + (0 + rate | study), counts, binomial,
  control = glmerControl(tolPwrss = 1e-12)
)
print(list(summary(fit)$coefficients[, 1:2], VarCorr(fit)$study[, ], logLik(fit)))
