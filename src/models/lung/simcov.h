/* The results that SIMCoV's users' scripts read. Its configs come in through the schema's dialect.
 */
#ifndef TELA_LUNG_SIMCOV_H
#define TELA_LUNG_SIMCOV_H

#include "models/writer.h"

extern const tela_writer lung_simcov_writer;

#endif
