# Writes rms.csv from the simulated cohort.csv. Run in this folder: Rscript make.R
library(rms)
d <- read.csv("cohort.csv")
d$lp <- qlogis(d$risk)
v <- val.prob(d$risk, d$y, pl = FALSE)
tight <- glm.control(epsilon = 1e-14)
slope <- confint.default(glm(y ~ lp, binomial, d, control = tight))["lp", ]
shift <- glm(y ~ offset(lp), binomial, d, control = tight)
knots <- quantile(d$lp, c(0.05, 0.35, 0.65, 0.95))
spline <- lrm(y ~ rcs(lp, knots), d, eps = 1e-10)
at <- seq(quantile(d$lp, 0.01), quantile(d$lp, 0.99), length.out = 3)
values <- c(
  auc = v[["C (ROC)"]], slope = v[["Slope"]], brier = v[["Brier"]], recalibrated = v[["Intercept"]],
  slope_low = slope[[1]], slope_high = slope[[2]], intercept = coef(shift)[[1]],
  intercept_low = confint.default(shift)[[1]], curve = unname(plogis(predict(spline, data.frame(lp = at))))
)
write.csv(data.frame(name = names(values), value = values), "rms.csv", row.names = FALSE)
