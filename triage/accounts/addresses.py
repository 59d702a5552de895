"""Changing one's own e-mail address."""

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters


class AddressForm(forms.ModelForm):
    """It asks for the password, as whoever has the address can reset that."""

    password = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"}))

    class Meta:
        model = User
        fields = ["email"]
        labels = {"email": "E-mail"}
        help_texts = {"email": "For reports and password resets."}

    def clean_password(self) -> None:
        if not self.instance.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("This is not your password.")


@sensitive_post_parameters("password")
def change_address(request: HttpRequest) -> HttpResponse:
    form = AddressForm(request.POST or None, instance=User.objects.get(pk=request.user.pk or 0))
    if not form.is_valid():
        return render(request, "registration/new_address.html", {"form": form})
    form.instance.save(update_fields=["email"])
    messages.success(request, "Your e-mail address is changed.")
    return redirect("home")
