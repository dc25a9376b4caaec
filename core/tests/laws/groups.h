// Each file's tests, as a function that returns how many failed.
#ifndef DLRAND_LAWS_GROUPS_H
#define DLRAND_LAWS_GROUPS_H

int continuous_laws(void);
int discrete_laws(void);
int hat_bounds(void);
int independence_laws(void);
int many_class_laws(void);
int order_laws(void);
int selection_laws(void);
int vector_laws(void);

int endpoint_faults(void);
int extreme_faults(void);
int fused_faults(void);
int row_faults(void);
int support_faults(void);
int tiny_shape_faults(void);

#endif
