/* Fits a model to measurements, by simulating them. */
#pragma once

#include "sluice/calibrate/model.h"
#include "sluice/study/study.h"

/* Sets the model's values, uncertainties and switches. */
void fit_model(Model *model, const Points *measured, const Study *study);

/* The same operations, with their simulated times. The study's own settings win over the model's. */
Points fit_predict(const Model *model, const Points *measured, const Study *study);
